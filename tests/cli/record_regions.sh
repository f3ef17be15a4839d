#!/usr/bin/env bash
# A region has all that ran on its behalf, and nothing else.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/contexts.sh
. "$SOURCE_DIR/tests/support/contexts.sh"

# calls_in REGION FUNCTION-PATTERN
calls_in() {
	rows "select(.to_symbol // \"\" | test(\"$2\")) | select(.kind == \"call\").count" branches --top 0 --region "$1" | jq -s 'add // 0'
}

entries() {
	info '.recordings[0].regions | group_by(.name)[] | "\(.[0].name) \(map(.entries) | add)"' | xargs
}

test_each_function_is_a_region_with_its_threads_children_and_inner_regions() {
	record_case nested --within outer --within 'inn*'
	same "$(calls_in outer 'work$') $(calls_in inner 'work$') $(calls_in '*' 'work$')" "8 3 10"
	same "$(entries)" "inner 3 outer 1"
}

test_a_region_lasts_across_changes_of_stack() {
	record_case coroutines --within bench
	same "$(calls_of_work)" $'201 bench;resume\n100 coroutine;yield_left;left\n200 coroutine;yield_right;right'
	same "$(entries)" "bench 1"
}

test_and_across_changes_of_thread() {
	record_case migration --within yield_right
	same "$(calls_of_work | grep right)" "200 yield_right;right"
	is_empty "$(calls_of_work | grep left || :)"
}

test_a_region_ends_when_longjmp_leaves_it() {
	record_case long-jumps --within leave
	is_empty "$(calls_of_work)"
	same "$(entries)" "leave 3"
}

test_any_name_finds_a_function() {
	local name
	for name in work also_work; do
		record_case left-and-right --within "$name" --no-callers
		same "$(rows .events hot) $(entries)" "3006 $name 3"
	done
}

test_an_inlined_copy_keeps_a_part_from_passing_for_the_whole() {
	needs_source step
	needs_libdw
	"$CC" -O2 -g -x c -o partly - <<-'END'
		volatile long sink;
		void bench(long n) { for (long i = 0; i < n; i++) sink += i; }
		void (*volatile warm_up)(long) = bench;
		int main(int argc, char **argv) { warm_up(10); bench(1000L * argc); }
	END
	exits 0 pebt record --exact --within bench -o base.pebt ./partly
	said "bench was also inlined"
	pebt record -q --exact --within bench ./partly
	exits 5 pebt diff base.pebt trace.pebt
}

# Go preempts it, moves it between threads, and copies its stack as that grows and shrinks.
test_a_goroutine_is_followed_wherever_it_goes() {
	needs_source step
	needs_program go
	cp "$SOURCE_DIR/tests/programs/wander.go" .
	GOCACHE=$BUILD_DIR/go-cache go build -o wander wander.go
	GOMAXPROCS=4 pebt record -q --exact --embed symbols --within main.bench ./wander
	same "$(calls_in main.bench 'main.step$') $(entries) $(info .lost)" "20000 main.bench 1 0"
	same "$(chains_of main.step | sed 's/;\(main.descend\|\[recursion\]\)//g' | awk '{ calls[$3] += $1 } END { for (chain in calls) print calls[chain], chain }')" \
		"20000 main.bench;main.step"
}

build_harness() {
	needs_source step
	needs_program valgrind
	build harness
}

test_client_requests_mark_and_name_regions() {
	build_harness
	exits 0 pebt record --exact --client-requests ./harness
	same "$(<out) $(calls_in '*first' '^work$') $(calls_in '*second' '^work$') $(entries)" "1 7 5 file.c::first 2 file.c::second 1"
}

test_a_benchmark_has_the_programs_that_it_starts_and_a_wrapper_has_nothing() {
	build_harness
	build contexts -pthread
	pebt record -q --exact --client-requests sh -c './contexts threads; ./harness "./contexts left-and-right"; :'
	same "$(calls_in '*second' 'work$') $(calls_in '*' 'work$')" "8 15"
}

test_client_requests_are_answered_only_when_asked_for() {
	build_harness
	exits 0 pebt record --exact ./harness
	same "$(<out) $(info '.recordings[0].regions | length')" "0 0"
	exits 0 pebt record --exact --client-requests true
	said "no program marked a benchmark"
}

run_tests
