# shellcheck shell=bash
# For the tests of `pebt bench`.

export SUITES=$SOURCE_DIR/tests/programs/suites

# calls_by_benchmark TRACE FUNCTION: lines of "BENCHMARK CALLS", for one iteration.
calls_by_benchmark() {
	local name entries
	while IFS=$'\t' read -r name entries; do
		echo "$name $(pebt branches -q "$1" --top 0 --region "$name" --format json |
			jq --arg name "$2" "[.[] | select(.kind == \"call\" and (.to_symbol // \"\" | endswith(\$name))).count] | (add // 0) / $entries")"
	done < <(info '.recordings[0].regions[] | "\(.name)\t\(.entries)"' "$1" | sort)
}

# verdicts STATUS BASE NEW: lines of "BENCHMARK VERDICT".
verdicts() {
	exits "$1" pebt diff "${@:2}" --format json
	jq -r '.benchmarks[] | "\(.name) \(.verdict)"' out | sort
}

# check_google_suite PROGRAM
check_google_suite() {
	exits 0 pebt bench -o base.pebt -- "$1"
	is_empty "$(grep suffix err || :)"
	same "$(calls_by_benchmark base.pebt work)" "Batched 1
ByTheClock/min_time:0.010 1
Paused/iterations:7 1
Sized/2 2
Sized/300 300
Threaded/threads:3 1"
	same "$(info '.recordings[0].regions[] | select(.name == "Sized/300").entries' base.pebt)" 1
	is_empty "$(rows '.symbol // empty' hot base.pebt --top 0 --event instructions | grep -E 'untimed|clock_gettime' || :)"
}

# check_go_suite GO
check_go_suite() {
	GOCACHE=$BUILD_DIR/go-cache CGO_ENABLED=0 "$1" test -vet=off -c -o suite.test "$SUITES/suite_test.go"
	exits 0 pebt bench -o base.pebt -- sh -c './suite.test -test.bench .'
	same "$(calls_by_benchmark base.pebt .work)" "BenchmarkGarbage 0
BenchmarkReset 1
BenchmarkSized/size_2 2
BenchmarkSized/size_30 30
BenchmarkStopped 1"
	same "$(info '.recordings[0].regions[] | select(.entries < 1000).name' base.pebt)" BenchmarkGarbage
	rows '.symbol // empty' hot base.pebt --top 0 --event instructions >functions
	is_empty "$(grep -E 'untimed|sysmon' functions || :)"
	grep -q runtime.gcDrain functions
	holds "$(calls_by_benchmark base.pebt runtime.makeslice | awk '/Garbage/ { print int($2) }') >= 2000"
	exits 0 pebt bench -o new.pebt -- ./suite.test -test.benchtime=500x -test.bench Sized/size_30
	same "$(info '.recordings[0].regions[].entries' new.pebt)" 500
	same "$(verdicts 0 base.pebt new.pebt | grep -v vanished)" "BenchmarkSized/size_30 passed"
}
