#!/usr/bin/env bash
# What every reading command owes to the query, and the example of its API.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

readonly GOLDEN=$SOURCE_DIR/testdata/golden

# example_agrees INPUT
example_agrees() {
	rows '"\(.events) \(.symbol // "[unknown]")"' hot "$1" | sort >expected
	[[ -s expected ]]
	"$BUILD_DIR/examples/hot" "$1" | sort | diff expected -
}

example_agrees_on_recording() {
	needs_recordings
	example_agrees "$RECORDINGS/$1"
}

for name in step counted exact; do
	run_case "the example agrees with pebt hot on $name" example_agrees "$GOLDEN/$name.pebt"
done
for name in autofdo/test.lbr autofdo/propeller_sample_1.perfdata1 perf_data_converter/perf.data.hw_and_sw-3.4; do
	run_case "the example agrees with pebt hot on $name" example_agrees_on_recording "$name"
done

test_the_example_is_short_and_ranks_its_lines() {
	holds "$(wc -l <"$SOURCE_DIR/examples/hot.c") <= 100"
	"$BUILD_DIR/examples/hot" "$GOLDEN/counted.pebt" >lines
	sort -c -s -k 1,1nr lines
	same "$(awk 'NR == 1 { print $2 }' lines)" collatz_length
}

# The findings read memory samples again to name their data, and timed stacks to cost their mispredicts.
test_the_report_reads_untimed_branches_once() {
	needs_program strace
	awk 'BEGIN { for (i = 0; i < 40000; i++) printf "%x 0x%x/0x%x/-/-/-/0\n", rand() * 2e9, rand() * 2e9, rand() * 2e9 }' |
		pebt import -q - -o big.pebt
	ASAN_OPTIONS=detect_leaks=0 strace -fqq -P "$PWD/big.pebt" -e trace=read,pread64 -o reads pebt report -q big.pebt
	# Its first bytes are read beforehand too, to tell what kind of input it is.
	same "$(($(awk '{ sum += $NF } END { print sum }' reads) / $(wc -c <big.pebt)))" 1
}

# survives_any_failed_allocation ARGUMENT...: each is made to fail in turn.
survives_any_failed_allocation() {
	local number status expected=0
	[[ -z $SANITIZER_CFLAGS ]] || skip "the sanitizers have an allocator of their own"
	"$CC" -shared -fPIC -o failing.so "$SOURCE_DIR/tests/programs/failing_malloc.c"
	pebt "$@" -q --threads 1 >expected || expected=$?
	for ((number = 0; ; number++)); do
		status=0
		FAIL_AT=$number LD_PRELOAD=./failing.so pebt "$@" -q --threads 1 >out 2>err || status=$?
		[[ ! -e none-failed ]] || break
		if ((status == expected)); then
			cmp -s expected out || fail "allocation $number changed the result"
		elif ((status != 1)) || [[ $(<err) != *memory* ]]; then
			fail "allocation $number gave status $status: $(<err)"
		fi
	done
	holds "$number > 20"
}

while read -ra words; do
	run_case "running out of memory is a failure that says so: ${words[*]}" \
		survives_any_failed_allocation "${words[@]}" "$GOLDEN/perf-data.pebt"
done <<-END
	report -o -
	blocks --symbol loop,leaf --format json
	blocks --annotate loop
	blocks --by cache-line
	mix
	calls
	loops --format json
	paths
	paths --by correlation
	latency
	summary
	dump --insns
	dump --insns --symbolize
	export --to callgrind
	export --to firefox
	export --to pprof
	export --to bolt
	filter --one-in 2 -o -
END
for by in field sharing; do
	run_case "running out of memory is a failure that says so: mem --by $by" \
		survives_any_failed_allocation mem --by $by "$GOLDEN/variables.pebt"
done
run_case "running out of memory is a failure that says so: diff" \
	survives_any_failed_allocation diff "$GOLDEN/step.pebt" "$GOLDEN/step.pebt"

run_tests
