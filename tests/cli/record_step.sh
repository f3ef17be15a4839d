#!/usr/bin/env bash
# The step source: its branches and counts are the program's.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly KINDS=(cond call ret ind_call ret ind_jump jump cond)

step() {
	pebt record -q --source step "$@"
}

# Enough laps that any stack is a part of them.
known_laps() {
	local i lap=""
	for i in "${!KINDS[@]}"; do
		lap+="$(address_of known_flow "from_$i")>$(address_of known_flow "to_$i"):${KINDS[i]} "
	done
	echo "$lap$lap$lap$lap$lap"
}

test_sampled_branches_are_the_known_ones() {
	local laps ip stack newest
	needs_source step
	build known_flow -no-pie
	step -c 10007 --within cycle ./known_flow 100000
	laps=$(known_laps)
	holds "$(info .samples) > 70 && $(info .samples) < 90"
	# The last may be cut short by the return.
	while read -r ip stack; do
		[[ $laps == *"$stack"* ]] || fail "the program never took: $stack"
		same "$(wc -w <<<"$stack")" 32
		newest=${stack##*>}
		same "$ip" "${newest%:*}"
	done < <(samples '[.ip, (.branches | reverse[] | "\(.from)>\(.to):\(.kind)")] | join(" ")' | sed '$d')
}

test_ordered_branches_are_the_known_ones() {
	local laps
	needs_source step
	build known_flow -no-pie
	step --exact --ordered --within cycle ./known_flow 6
	laps=$(samples '.branches[] | "\(.from)>\(.to):\(.kind)"' | sed -n 2,41p | xargs)
	same "$laps " "$(known_laps)"
}

test_samples_estimate_how_often_code_ran() {
	needs_source step
	build known_flow -no-pie
	step ./known_flow 30000000
	same "$(rows 'select(.symbol == "leaf") | .executions / 60000000 - 1 | fabs < 0.1' blocks)" true
}

test_the_trace_says_that_its_branches_are_software_made() {
	needs_source step
	build_example
	exits 0 step ./example 1000000
	same "$(<out)" "$(./example 1000000)"
	same "$(info '.recordings[0] | "\(.source) \(.events[0].branch_source) \(.pebs_format)"')" "step stack null"
	same "$(samples '.branches[] | "\(.mispredicted) \(.cycles)"' | sort -u)" "null null"
	pebt info | grep software-made
	same "$(rows .from_symbol branches --top 1)" collatz_length
	step --exact ./example 1000
	pebt info | grep software-made
}

test_every_thread_is_sampled_a_thousand_times_a_second() {
	needs_source step
	build behaviours -pthread
	step ./behaviours threads
	# Three threads use 0.5 s of CPU time each.
	same "$(samples 'select(.tid != .pid) | .tid' | sort | uniq -c | awk '$1 >= 500' | wc -l)" 3
	same "$(rows .from_symbol branches --top 1)" spin_in_thread
}

test_depth_sets_the_length_of_a_stack() {
	needs_source step
	build_example
	step --depth 100 -F 200 ./example 500000
	same "$(samples '.branches | length' | sort -n | tail -n 1)" 100
	step --no-branches -F 200 ./example 500000
	same "$(info '.samples > 0 and .branches == 0')" true
	step -e task-clock/branch_type=no,name=mine/ -F 200 ./example 500000
	same "$(info '"\(.branches) \(.recordings[0].events[0].name)"')" "0 mine"
}

# counts_of_blocks FILE: how often each of its instructions ran.
counts_of_blocks() {
	local start end count
	objdump -dw "$1" | awk -F : '/^ +[0-9a-f]+:/ { print "0x" $1 }' | tr -d ' ' | xargs printf '%d\n' >instructions
	rows "select(.object == \"$PWD/$1\") | \"\(.start) \(.end) \(.count)\"" blocks | while read -r start end count; do
		awk -v start=$((start)) -v end=$((end)) -v count="$count" '$1 >= start && $1 < end && count { print $1, count }' instructions
	done | sort
}

# true_counts FILE: the same, by the emulator's last run.
true_counts() {
	local address count
	awk -v path="$1" '$1 == path { print $2, $3 }' truth.truth.tsv | while read -r address count; do
		echo "$((16#${address#0x})) $count"
	done | sort
}

blocks_have_their_true_counts() {
	needs_source step
	build deterministic -Wl,-z,now
	emulate truth 1000 "$PWD/deterministic" >expected-output
	true_counts "$PWD/deterministic" >expected
	holds "$(wc -l <expected) > 100"
	exits 0 pebt record "$@" ./deterministic
	same "$(<out) $(info .lost)" "$(<expected-output) 0"
	counts_of_blocks deterministic | diff expected -
}

run_case "exact counts of blocks are the emulator's" blocks_have_their_true_counts --exact
run_case "ordered counts of blocks are the emulator's" blocks_have_their_true_counts --exact --ordered

test_every_instruction_of_gzip_has_its_true_count() {
	local gzip address count
	needs_source step
	gzip=$(realpath "$(command -v gzip)")
	seq 30000 >numbers
	emulate truth 100000 "$gzip" -c numbers >expected-output
	true_counts "$gzip" >expected
	holds "$(wc -l <expected) > 1000"
	step --exact "$gzip" -c numbers | cmp - expected-output
	rows "select(.object == \"$gzip\") | \"\(.addr) \(.events)\"" hot --by instruction | while read -r address count; do
		echo "$((address)) $count"
	done | sort | diff expected -
}

# Callgrind counts each round of a `rep`, so those instructions are left out.
has_callgrinds_counts() {
	needs_source step
	needs_program valgrind
	objdump -dw --no-show-raw-insn "$1" | awk -F '[ :\t]+' '$3 ~ /^rep/ && $4 != "ret" { print "0x" $2 " " }' >repeated
	valgrind -q --tool=callgrind --callgrind-out-file=counts --dump-instr=yes --dump-line=no --skip-plt=no \
		--compress-pos=no --compress-strings=no "$@" >expected-output
	awk -v object="ob=$1" '
		/^ob=/ { is_inside = $0 == object }
		/^calls=/ { getline; next }
		/^0x/ && is_inside { count[$1] += $2 }
		END { for (address in count) print address, count[address] }' counts | sort | grep -vFf repeated >expected
	holds "$(wc -l <expected) > 100"
	step --exact "$@" | cmp - expected-output
	rows "select(.object == \"$1\") | \"\(.addr) \(.events)\"" hot --by instruction | sort | grep -vFf repeated >counted
	# Callgrind puts what lies outside .text into no object.
	awk 'NR == FNR { known[$1]; next } $1 in known' expected counted | diff expected -
	holds "$(wc -l <counted) - $(wc -l <expected) < 200"
}

test_each_instruction_of_gzip_runs_as_often_as_callgrind_says() {
	seq 30000 >numbers
	has_callgrinds_counts "$(realpath "$(command -v gzip)")" -c numbers
}

test_each_instruction_of_an_interpreter_runs_as_often_as_callgrind_says() {
	needs_program mawk
	has_callgrinds_counts "$(realpath "$(command -v mawk)")" 'function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) } BEGIN { print f(15) }'
}

calls_of() {
	rows "select(.to_symbol == \"$1\" and .kind == \"call\") | .count" branches | jq -s add
}

test_exact_follows_code_that_is_patched() {
	needs_source step
	build behaviours -pthread
	exits 0 pebt record --exact ./behaviours patched-code
	same "$(rows 'select(.from_object == "//anon" and .kind == "jump").count' branches | xargs)" "90 10"
}

# calls_are_counted PROGRAM CASE CALLS [OPTION...]
calls_are_counted() {
	needs_source step
	build "$1" -pthread
	exits 0 pebt record --exact "${@:4}" sh -c "./$1 $2; :"
	same "$(info .lost) $(calls_of mark)" "0 $3"
}

run_case "exact follows threads, children and signal handlers" calls_are_counted behaviours one-of-each 54
run_case "so does ordered" calls_are_counted behaviours one-of-each 54 --ordered
run_case "exact counts in thousands of threads" calls_are_counted transparency many-threads 4000
run_case "exact keeps the counts of processes that are killed" calls_are_counted transparency forks 400
run_case "so it does when their tables have grown" calls_are_counted transparency many-callers 5000
run_case "exact counts after faults" calls_are_counted transparency faults 100
run_case "--within counts only in a function and its callees" calls_are_counted transparency set-up-and-measure 30 --within measured

test_signals_at_any_instruction_change_no_count() {
	needs_source step
	build transparency -pthread
	exits 0 step --exact ./transparency signal-storm
	# A call runs 31 instructions in each of 100 laps, and 2 more.
	same "$(rows 'select(.symbol == "weave").events' hot)" "$(($(<out) * 3102))"
}

test_libraries_at_one_address_are_counted_apart() {
	needs_source step
	build transparency -pthread
	build_numbered_libraries
	step --exact ./transparency libraries
	same "$(rows 'select(.from_symbol == "number") | "\(.from_object) \(.count)"' branches | sort | xargs)" "$PWD/1.so 5 $PWD/2.so 5"
}

test_a_function_that_never_runs_is_named() {
	needs_source step
	exits 0 pebt record --exact --within no_such_function true
	said "nothing was recorded within no_such_function"
	same "$(info '"\(.samples) \(.recordings[0].within)"')" "0 no_such_function"
}

# On one CPU the command often gets to its exec before the supervisor has begun to wait for that.
test_a_quick_command_is_never_missed() {
	local round cpu
	needs_source step
	cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
	for round in {1..40}; do
		taskset -c "$cpu" pebt record -q --exact --embed none -o "$round.pebt" true
	done
	same "$(info '[.recordings[] | select(.samples > 0)] | length' ./*.pebt)" 40
}

test_two_exact_runs_are_equal() {
	needs_source step
	build_example
	step --exact ./example 1000
	rows '"\(.object) \(.addr) \(.events)"' hot --by instruction | sort >first
	step --exact ./example 1000
	rows '"\(.object) \(.addr) \(.events)"' hot --by instruction | sort | cmp - first
}

test_the_environment_does_not_move_the_stack_within_its_page() {
	local size
	needs_source step
	"$CC" -x c -o frame - <<<'int main(void) { return (long)__builtin_frame_address(0) / 16; }'
	for size in 1 300 1700; do
		PADDING=$(printf "%${size}s") step --exact ./frame || echo $?
	done >statuses
	same "$(uniq -c statuses | awk '{ print $1 }')" 3
}

test_isa_fixes_the_cpu_that_libc_sees() {
	local loader=/lib64/ld-linux-x86-64.so.2
	needs_source step
	"$loader" --help | grep 'x86-64-v3 (supported' || skip "this CPU or this C library has no x86-64-v3"
	same "$(step --exact -o v2.pebt --isa x86-64-v2 "$loader" --help | awk '/x86-64-v. \(supported/ { print $1 }' | xargs)" x86-64-v2
	same "$(step --exact --isa x86-64-v3 "$loader" --help | awk '/x86-64-v. \(supported/ { print $1 }' | xargs)" "x86-64-v3 x86-64-v2"
	same "$(info '.recordings[0].isa')" x86-64-v3
	exits 5 pebt diff --threshold 500 v2.pebt trace.pebt
	grep -- "--isa x86-64-v2" out
}

test_counts_are_not_taken_for_samples() {
	needs_source step
	step --exact true
	exits 1 pebt export --to perf-script
	said "cannot hold exact counts"
	is_empty "$(<out)"
	exits 1 pebt filter --one-in 2 -o thin.pebt
	said "cannot thin"
}

# A library more moves the C library, so the last run's code is the earlier runs' at another address.
test_a_later_process_has_the_counts_that_it_would_have_had_alone() {
	local event last='LD_PRELOAD=libm.so.6 ./last || :'
	needs_source step
	build repeated
	cp repeated last
	step --exact --model -o alone.pebt sh -c "$last"
	step --exact --model -o later.pebt sh -c "./repeated; ./repeated; ./repeated; $last"
	for event in instructions modelled-cycles modelled-l1-misses; do
		cmp <(pebt hot -q alone.pebt --comm last -e "$event" --by instruction --format csv) \
			<(pebt hot later.pebt --comm last -e "$event" --by instruction --format csv)
	done
	same "$(rows .events hot later.pebt --comm last --symbol answer)" 2
}

test_a_later_process_runs_the_code_that_it_has_patched() {
	needs_source step
	build repeated
	# shellcheck disable=SC2016 # The inner shell expands it.
	exits 0 step sh -c 'for how in "" "" "" patch "" patch patch patch ""; do ./repeated $how; printf $?; done'
	same "$(<out)" 333434443
}

# bytes_read COUNT: by the recorder, of a program with so many mappings of code.
bytes_read() {
	sh -c 'pebt record -q --exact --no-callers ./straining mappings "$0" && sed -n "s/^rchar: //p" /proc/$$/io' "$1"
}

test_many_mappings_of_code_are_not_all_read_again_for_each() {
	needs_source step
	[[ -r /proc/self/io ]] || skip "this kernel does not count what a process reads"
	"$CC" -D_GNU_SOURCE -O1 -pthread -o straining "$SOURCE_DIR/tests/bench/straining.c"
	holds "$(bytes_read 4000) < 5 * $(bytes_read 1000)"
}

test_a_program_that_is_written_over_has_its_own_functions() {
	local spin='for (volatile int i = 0; i < 100; i++);'
	needs_source step
	"$CC" -o first -x c - <<<"void one(void) { $spin } void two(void) { $spin } int main(void) { one(); two(); }"
	"$CC" -o second -x c - <<<"void whole(void) { $spin $spin } int main(void) { whole(); }"
	step --exact --within whole sh -c 'cp first program; ./program; sleep 0.1; cp second program; ./program'
	same "$(rows .symbol hot)" whole
}

run_tests
