#!/usr/bin/env bash
# `pebt bench` repeats, and finds the benchmarks of the suites that Debian has.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/suites.sh
. "$SOURCE_DIR/tests/support/suites.sh"

test_random_bytes_repeat_and_no_two_sources_share_them() {
	needs_source step
	"$CC" -O1 -pthread -o seeds "$SUITES/seeds.c"
	pebt bench -q ./seeds >first
	same "$(pebt bench -q ./seeds)" "$(<first)"
	same "$(sort -u first | wc -l) $(tail -n 1 first)" "7 0"
	same "$(pebt record -q --exact ./seeds | grep -Fxf first)" 0
}

test_it_says_and_stores_what_it_set_and_the_users_values_hold() {
	needs_source step
	GOMAXPROCS=3 GODEBUG=mine=1 exits 0 pebt bench -o new.pebt --label a=b printenv GOMAXPROCS GODEBUG PYTHONHASHSEED
	same "$(xargs <out)" "3 asyncpreemptoff=1,gcstoptheworld=1,mine=1 0"
	said PYTHONHASHSEED=0
	said "found no benchmarks"
	same "$(info '.recordings[0] | (.settings, .labels) |= from_entries | "\(.settings.PYTHONHASHSEED) \(.settings.GOMAXPROCS) \(.labels.a) \(.isa)"' new.pebt)" "0 null b x86-64-v3"
	exits 0 pebt bench -o base.pebt printenv GOMAXPROCS GODEBUG PYTHONHASHSEED
	exits 5 pebt diff base.pebt new.pebt
	grep -F "set GOMAXPROCS=1 for base.pebt and not for new.pebt" out
	exits 7 pebt bench sh -c 'exit 7'
	exits 2 pebt bench
}

test_without_benchmarks_it_counts_all_that_record_does() {
	local command=(./clocked fixed 100)
	needs_source step
	"$CC" -O1 -o clocked "$SUITES/clocked.c"
	pebt bench -q -o bench.pebt sh -c "${command[*]}; ${command[*]}"
	pebt record -q --exact -o record.pebt sh -c "${command[*]}; ${command[*]}"
	same "$(rows .events hot bench.pebt --symbol iterate --event instructions)" "$(rows .events hot record.pebt --symbol iterate)"
	pebt bench -q -o within.pebt --within iterate "${command[@]}"
	same "$(info '.recordings[0].regions[] | "\(.name) \(.entries)"' within.pebt)" "iterate 101"
}

build_google_suite() {
	needs_source step
	[[ -e /usr/include/benchmark/benchmark.h ]] || skip "Google Benchmark is not installed"
	mkdir "$1"
	c++ -O2 -g -o "$1/suite" "$SUITES/google.cc" "${@:2}" -lbenchmark
}

test_google_benchmark_is_judged_for_one_iteration() {
	build_google_suite base
	build_google_suite new -DPASSES=2
	check_google_suite base/suite
	exits 0 pebt bench -o new.pebt new/suite --benchmark_filter='Clock|Sized/2'
	same "$(verdicts 4 base.pebt new.pebt | grep -v vanished)" $'ByTheClock/min_time:0.010 regressed\nSized/2 passed'
	same "$(jq '.improvements | length' out)" 0

	exits 0 pebt bench -o few.pebt base/suite --benchmark_filter=Clock
	same "$(verdicts 0 few.pebt base.pebt | grep -c ' new$')" 5
	exits 0 pebt diff base.pebt few.pebt
	grep -F "5 benchmarks have vanished" out
	exits 0 pebt bench -o other.pebt base/suite --benchmark_filter=Batched
	exits 5 pebt diff few.pebt other.pebt

	exits 1 pebt bench -o failed.pebt sh -c 'base/suite --benchmark_filter=Clock && false'
	exits 5 pebt diff failed.pebt few.pebt
	is_empty "$(grep vanished out || :)"

	exits 0 pebt record --exact -o plain.pebt base/suite --benchmark_filter=Clock
	exits 5 pebt diff plain.pebt plain.pebt
	grep -F "Google Benchmark chooses its iterations by the clock" out
}

test_gos_benchmarks_are_judged_for_one_iteration() {
	needs_source step
	needs_program go
	check_go_suite go
	exits 0 pebt record --exact -o timed.pebt ./suite.test -test.bench Reset -test.benchtime 1ms
	exits 5 pebt diff timed.pebt timed.pebt
	exits 0 pebt record --exact -o counted.pebt ./suite.test -test.bench Reset -test.benchtime 100x
	exits 0 pebt diff counted.pebt counted.pebt
}

test_each_test_of_ctest_is_a_benchmark() {
	local side
	needs_source step
	needs_program ctest
	for side in "base 1" "new one 3"; do
		mkdir -p "${side% *}/sub"
		"$CC" -O1 -o "${side% *}/clocked" "$SUITES/clocked.c"
		# shellcheck disable=SC2016 # The script expands it.
		printf '#!/bin/sh\nfor i in $TIMES; do "$1" fixed 10; done\n' >"${side% *}/repeat"
		chmod +x "${side% *}/repeat"
		cat >"${side% *}/CTestTestfile.cmake" <<-END
			add_test([=[a: "b"]=] "$PWD/${side% *}/clocked" fixed "an argument" ${side##* }000)
			foreach(name once twice elsewhere)
				add_test(\${name} "$PWD/${side% *}/repeat" "$PWD/${side% *}/clocked")
			endforeach()
			set_tests_properties(once PROPERTIES ENVIRONMENT TIMES=1)
			set_tests_properties(twice PROPERTIES ENVIRONMENT "TIMES=1 2" COST 9)
			set_tests_properties(elsewhere PROPERTIES WORKING_DIRECTORY "$PWD/${side% *}/sub" COST 5)
		END
		exits 0 pebt bench -o "${side%% *}.pebt" ctest --test-dir "${side% *}" -j 2 -Q
	done
	same "$(calls_by_benchmark new.pebt iterate)" $'a: "b" 101\nelsewhere 0\nonce 101\ntwice 202'
	same "$(verdicts 4 base.pebt new.pebt | grep -v passed)" 'a: "b" regressed'
	exits 125 pebt bench ctest -S script.cmake
	said "does more than run tests"
}

test_a_labels_path_is_that_within_the_checkout() {
	local side
	needs_source step
	[[ -e /usr/include/valgrind/callgrind.h ]] || skip "Valgrind's headers are not installed"
	"$CC" -x c -o marked - <<-'END'
		#include <valgrind/callgrind.h>
		int main(int argc, char **argv) { while (*++argv) { CALLGRIND_START_INSTRUMENTATION; CALLGRIND_DUMP_STATS_AT(*argv); } }
	END
	for side in base new; do
		mkdir -p $side/test
		(cd $side/test && pebt bench -q -o ../../$side.pebt ../../marked "$(pwd -P)/a.py::x" "$(pwd -P)s/b.py::y" /c::z)
		same "$(info '.recordings[0].regions[].name' $side.pebt | xargs)" "a.py::x tests/b.py::y /c::z"
	done
}

test_node_gets_its_options_whoever_starts_it() {
	needs_source step
	cp "$(type -P echo)" node
	same "$(pebt bench -q sh -c './node script.js' | grep -o '^--predictable .* script.js$' | wc -l)" 1
}

test_a_slowdown_never_passes_because_the_clock_chose_less_work() {
	local kind
	needs_source step
	"$CC" -O1 -g -o clocked "$SUITES/clocked.c"
	for kind in deadline calibrated; do
		pebt record -q --exact -o base.pebt ./clocked $kind 1000
		pebt record -q --exact -o new.pebt ./clocked $kind 2000
		exits 5 pebt diff base.pebt new.pebt
		grep -F "may choose its work by the clock" out
		exits 0 pebt diff base.pebt base.pebt
	done
	pebt record -q --exact -o base.pebt ./clocked fixed 2000
	pebt record -q --exact -o new.pebt ./clocked fixed 1000
	exits 0 pebt diff base.pebt new.pebt
}

test_new_pages_fail_unchanged_code_only_when_they_are_many() {
	local pages
	needs_source step
	[[ -e /usr/include/valgrind/callgrind.h ]] || skip "Valgrind's headers are not installed"
	"$CC" -O1 -x c -o pages - <<-'END'
		#include <stdlib.h>
		#include <valgrind/callgrind.h>
		static volatile char heap[501][4096];
		__attribute__((noipa)) void use(int first) { for (int i = 500; i > first; i--) heap[i][0] = 1; }
		int main(int argc, char **argv) { use(atoi(argv[1])); CALLGRIND_START_INSTRUMENTATION; use(0); CALLGRIND_DUMP_STATS_AT("use"); }
	END
	for pages in 0 1 500; do
		pebt bench -q -o $pages.pebt ./pages $pages
	done
	same "$(verdicts 0 0.pebt 1.pebt --threshold 0.01) $(jq '.benchmarks[0].change > 0.0001' out)" "use passed true"
	same "$(verdicts 4 0.pebt 500.pebt)" "use regressed"
}

run_tests
