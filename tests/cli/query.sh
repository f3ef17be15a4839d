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

# passes TRACE ARGUMENT...: how many times over the command reads that file, by strace.
passes() {
	ASAN_OPTIONS=detect_leaks=0 strace -fqq -P "$PWD/$1" -e trace=read,pread64 -o reads pebt "${@:2}" -q >out 2>err ||
		(($? == 4)) || fail "$(<err)"
	# Its first bytes and its index are read beforehand too.
	awk -v size="$(wc -c <"$1")" '{ sum += $NF } END { print int(sum / size + 0.5) }' reads
}

# enlarge GOLDEN TRACE: another recording, with its samples many times over, of some megabytes.
enlarge() {
	remix-trace "$GOLDEN/$1.pebt" noisy.pebt $((40000 / $(info .samples "$GOLDEN/$1.pebt"))) noise
	remix-trace noisy.pebt "$2" 1 id "$((++recordings))"
}

test_an_input_is_read_once_or_for_what_needs_the_code_twice() {
	local recordings=0 expected words
	needs_program strace
	enlarge perf-data stacks.pebt
	enlarge perf-data other-stacks.pebt
	enlarge step untimed.pebt
	enlarge variables loads.pebt
	enlarge variables loads-2.pebt
	enlarge variables base.pebt
	pebt merge -q loads.pebt loads-2.pebt -o both.pebt
	while read -r expected words; do
		# shellcheck disable=SC2086 # They are several words.
		same "$words: $(passes $words)" "$words: $expected"
	done <<-END
		1 stacks.pebt hot stacks.pebt loads.pebt
		2 stacks.pebt report stacks.pebt
		1 untimed.pebt report untimed.pebt
		2 stacks.pebt summary stacks.pebt loads.pebt
		2 stacks.pebt report stacks.pebt --base other-stacks.pebt
		1 stacks.pebt verify stacks.pebt
		1 stacks.pebt dump stacks.pebt
		1 stacks.pebt export --to perf-data stacks.pebt
		1 stacks.pebt blocks --symbol loop stacks.pebt
		2 stacks.pebt paths --symbol leaf,loop stacks.pebt
		2 stacks.pebt latency --addr 0-ffffffffffff stacks.pebt
		2 stacks.pebt summary --symbol leaf,loop stacks.pebt
		2 stacks.pebt report --symbol leaf,loop stacks.pebt
		2 stacks.pebt diff --symbol leaf,loop other-stacks.pebt stacks.pebt
		2 stacks.pebt dump --symbol leaf,loop stacks.pebt
		2 stacks.pebt info --symbol leaf,loop stacks.pebt
		2 stacks.pebt filter --symbol leaf,loop -o filtered.pebt stacks.pebt
		2 loads.pebt summary --addr 0-ffffffffffff loads.pebt
		2 stacks.pebt loops stacks.pebt
		2 stacks.pebt loops --recording 0 stacks.pebt
		2 stacks.pebt paths stacks.pebt
		2 stacks.pebt latency stacks.pebt
		2 stacks.pebt dump --symbolize stacks.pebt
		2 loads.pebt summary loads.pebt
		2 loads.pebt report loads.pebt
		2 both.pebt export --to parquet -o dataset both.pebt
		2 both.pebt diff base.pebt both.pebt
		2 loads.pebt report --base base.pebt --new loads.pebt loads-2.pebt
		2 base.pebt report loads.pebt --base base.pebt
	END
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

test_running_out_of_memory_while_blaming_is_a_failure_that_says_so() {
	local side
	needs_source step
	for side in base:hash:20 new:hash32:60; do
		mkdir "${side%%:*}"
		sed "s/hash(/$(cut -d : -f 2 <<<"$side")(/; s/SPIN(20)/SPIN(${side##*:})/; s/i < 100/i < ${side##*:}/" \
			"$SOURCE_DIR/tests/programs/answerable.c" | "$CC" -O1 -g -o "${side%%:*}/answerable" -x c -
		pebt record -q --exact --within parse --within lookup -o "${side%%:*}.pebt" "${side%%:*}/answerable"
	done
	survives_any_failed_allocation diff base.pebt new.pebt --format json
}

run_tests
