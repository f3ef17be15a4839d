#!/usr/bin/env bash
# Exact traces know on whose behalf each instruction ran, and in which thread.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/contexts.sh
. "$SOURCE_DIR/tests/support/contexts.sh"

# has_chains CASE CHAIN...: each is `CALLS CALLERS`, and they are all the calls of work().
has_chains() {
	record_case "$1"
	same "$(calls_of_work)" "$(printf '%s\n' "${@:2}")"
}

run_case "each caller has its own calls" has_chains left-and-right "1 left_and_right;left" "2 left_and_right;right"
run_case "a tail call is a call" has_chains tail-calls "1 tail_calls;left" "1 tail_calls;tail"
run_case "recursion is folded, and keeps each function" has_chains recursion \
	"1 recursion;even;odd;third;[recursion];even" "1 recursion;left"
run_case "longjmp leaves frames" has_chains long-jumps "3 long_jumps;left"
run_case "a handler is called where its signal came, and may jump out" has_chains signals "2 signals;handle" "2 signals;left"
run_case "a coroutine has a stack of its own" has_chains coroutines \
	"100 coroutine;yield_left;left" "200 coroutine;yield_right;right" "201 coroutines;bench;resume" "1 coroutines;left"
run_case "and takes it from thread to thread" has_chains migration \
	"100 coroutine;yield_left;left" "200 coroutine;yield_right;right" "100 migration;take_turns;resume" "101 take_turns;resume"

test_exceptions_leave_frames_and_cold_parts_are_their_functions() {
	needs_source step
	needs_program c++
	c++ -O2 -x c++ -o thrower - <<-'END'
		#define FUNCTION extern "C" __attribute__((noinline))
		volatile int sink;
		FUNCTION void leaf() { sink++; }
		struct guard { ~guard() { leaf(); } };
		FUNCTION void deep(int n) { guard g; if (!n) throw n; deep(n - 1); }
		FUNCTION void catcher() { try { deep(0); } catch (int) { leaf(); leaf(); } sink++; }
		int main() { for (int i = 0; i < 5; i++) catcher(); leaf(); }
	END
	pebt record -q --exact ./thrower
	same "$(chains_of leaf | cut -d " " -f 1,3 | sed s,.cold,,)" $'10 catcher;leaf\n5 catcher;deep;leaf\n1 leaf'
}

test_a_lazily_bound_call_has_its_true_caller() {
	needs_source step
	"$CC" -O1 -Wl,-z,lazy -x c -o lazy - <<<'int rand(void); int main(void) { return (rand() ^ rand() ^ rand()) == 7; }'
	pebt record -q --exact ./lazy
	same "$(samples 'select(.ip == null and .callchain[0].symbol == "rand") | "\(.calls) \(.callchain[1].symbol)"' --symbolize | xargs)" \
		"1 main 1 main 1 main"
}

test_callers_last_through_a_storm_of_signals() {
	needs_source step
	build transparency -pthread
	exits 0 pebt record --exact ./transparency signal-storm
	same "$(chains_of weave | awk '{ sum += $2 } END { print sum }')" "$(($(<out) * 3102))"
	same "$(chains_of weave | cut -d ' ' -f 3 | sed 's/;weave//g' | sort -u)" signal_storm
}

# contexts_add_up COMMAND...
contexts_add_up() {
	needs_source step
	pebt record -q --exact "$@" >/dev/null
	same "$(samples 'select(.ip == null and (.branches | length) == 0).repeat' | jq -s add)" "$(rows .events hot --by object --top 0 | jq -s add)"
}

run_case "contexts have all the instructions: a shell" contexts_add_up sh -c 'trap : USR1; kill -USR1 $$; ls / | sort'

test_light_contexts_are_merged_and_totals_stay_exact() {
	local level
	needs_source step
	# Each function calls the next from two places, so there are 2^21 contexts.
	{
		echo 'void f20(void) {}'
		for level in {19..0}; do
			echo "void f$level(void) { f$((level + 1))(); f$((level + 1))(); }"
		done
		echo 'int main(void) { f0(); }'
	} | "$CC" -O0 -x c -o wide -
	pebt record -q --exact --embed symbols --within f0 ./wide
	pebt export -q --to folded >stacks
	same "$(awk '{ sum += $NF } END { print sum }' stacks)" "$(rows .events hot --by object)"
	grep -qF ';[merged] ' stacks
	holds "$(wc -c <trace.pebt) < 3000000"
}

# Callgrind counts each round of a `rep`, which throwing an exception has. The functions that are compared have none.
inclusive_counts_are_callgrinds() {
	local name ours theirs
	needs_source step
	needs_program valgrind
	needs_program "$1"
	"$1" -O2 -g -o program "$SOURCE_DIR/tests/programs/$2" -Wl,-z,now
	valgrind -q --tool=callgrind --callgrind-out-file=counts --compress-strings=no --skip-plt=no ./program >/dev/null
	pebt record -q --exact --isa x86-64-v3 ./program >/dev/null
	for name in "${@:3}"; do
		theirs=$(awk -v name="$name" '/^fn=/ { is_inside = index($0, "fn=" name) == 1 } is_inside && /^[-+*0-9]/ { sum += $2 } END { print sum }' counts)
		ours=$(pebt export -q --to folded --no-inline | awk -v name="$name" 'index($0, ";" name) { sum += $NF } END { print sum }')
		holds "$theirs > 10000 && ($ours - $theirs) ** 2 < ($theirs / 200) ** 2"
	done
}

run_case "inclusive counts are Callgrind's, after a thousand exceptions" inclusive_counts_are_callgrinds c++ ledger.cc add_up report

test_no_callers_counts_the_same_and_keeps_no_contexts() {
	record_case nested
	rows 'select(.object == "'"$PWD"'/contexts") | "\(.addr) \(.events)"' hot --by instruction --top 0 | sort >expected
	record_case nested --no-callers
	rows 'select(.object == "'"$PWD"'/contexts") | "\(.addr) \(.events)"' hot --by instruction --top 0 | sort | diff expected -
	is_empty "$(calls_of_work)"
}

test_sampled_stacks_get_callers_with_g() {
	needs_source step
	build contexts -pthread
	pebt record -q --source step -g -c 997 ./contexts coroutines
	same "$(samples 'select(.symbol // "" | test("work")) | [.callchain[1:3][].symbol] | join("<")' --symbolize | sort -u | xargs -n 1 | grep -v '^left<coroutines' | xargs)" \
		"left<yield_left resume<bench right<yield_right"
}

test_each_thread_has_its_counts_and_its_name() {
	record_case threads
	same "$(samples 'select(.ip and (.symbol // "" | test("work$"))) | "\(.comm) \(.tid != .pid) \(.repeat)"' --symbolize |
		awk '{ sum[$1 " " $2] += $3 } END { for (thread in sum) print thread, sum[thread] }' | sort)" $'one true 3006\nthree true 5010'
}

run_tests
