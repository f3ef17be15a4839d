#!/usr/bin/env bash
# The functions, lines and chains of programs in JavaScript, Java and Python.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

PROGRAMS=$(realpath "$SOURCE_DIR/tests/programs")

# record ARGUMENT...: it leaves no map behind.
record() {
	needs_source perf
	needs_x86_64
	pebt record -q --source perf -e cpu-clock:u "$@" >/dev/null
	rm -f jit-*.dump "/tmp/perf-$(samples .pid | sed -n 1p).map"
}

# has_whole_chains FUNCTION PATTERN: nine in ten of the samples under it. The rest may be in a prologue.
has_whole_chains() {
	local all whole
	read -r all whole < <(pebt export -q --to folded --no-inline | function=$1 pattern=$2 awk '
		$0 ~ ENVIRON["function"] { all += $NF; whole += $0 ~ ENVIRON["pattern"] && !/truncated|guessed/ ? $NF : 0 }
		END { print all + 0, whole + 0 }')
	holds "$all > 0 && $whole >= $all * 9 / 10"
}

test_node_has_whole_chains_and_its_lines() {
	needs_program node
	needs_libdw
	record -g node --perf-prof --no-sparkplug --no-concurrent-recompilation --no-turbo-inlining "$PROGRAMS/hailstones.js" 100000
	has_whole_chains ';JS:collatz ' '^_start;.*;JS:collatz '
	[[ $(rows .caller calls collatz) == *JS:middle* ]]
	same "$(rows '"\(.file):\(.line)"' hot --by line --symbol collatz --top 1)" "$PROGRAMS/hailstones.js:5"
}

test_node_has_its_blocks_from_the_step_source() {
	needs_program node
	needs_source step
	pebt record -q --source step node --perf-prof --no-sparkplug --no-concurrent-recompilation --no-turbo-inlining "$PROGRAMS/hailstones.js" 30000
	same "$(rows '"\(.file):\(.line) \(.instructions > 0)"' blocks --symbol collatz --top 1)" "$PROGRAMS/hailstones.js:5 true"
}

test_the_functions_of_node_keep_their_turns_in_reused_memory() {
	needs_program node
	record node --perf-prof --expose-gc --no-concurrent-recompilation "$PROGRAMS/churn.js"
	pebt dump --symbolize | sed -n 's/^sample.* ip=\(0x[0-9a-f]*\).*symbol="\?JS:turn\([0-9]*\).*/\2 \1/p' >turns
	sort -c -s -n -k 1,1 turns
	holds "$(cut -d ' ' -f 1 turns | uniq | wc -l) >= 10"
	# Some address is in two of them.
	holds "$(sort -u turns | cut -d ' ' -f 2 | sort | uniq -d | wc -l) > 0"
}

test_java_has_whole_chains() {
	needs_program java
	needs_program javac
	needs_libdw
	javac -J-XX:TieredStopAtLevel=1 -d . "$PROGRAMS/Hailstones.java"
	record -g java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:-UsePerfData \
		-XX:-Inline -Xbatch Hailstones
	has_whole_chains 'Hailstones.collatz' '^[^;]*(clone|libc).*;int Hailstones.collatz'
	[[ $(rows .caller calls Hailstones.collatz) == *Hailstones.middle* ]]
}

needs_python() {
	python=${PEBT_SUITES:-}/python$1/bin/python3
	[[ -x $python ]] || skip "Python $1 is not here (set PEBT_SUITES)"
}

python_has_whole_chains() {
	needs_python "$1"
	needs_libdw
	record -g "$python" -X perf "$PROGRAMS/hailstones.py"
	has_whole_chains ';py::collatz:' '^_start;.*;py::<module>:.*;py::middle:.*;py::collatz:'
	exits 0 pebt hot
	is_empty "$(grep -e '-X perf' err || :)"
}

run_case "Python 3.12 has whole chains" python_has_whole_chains 3.12
run_case "Python 3.13 has whole chains" python_has_whole_chains 3.13

test_python_without_its_flag_gets_a_hint() {
	needs_python 3.12
	record "$python" "$PROGRAMS/hailstones.py"
	exits 0 pebt hot
	said "python -X perf"
}

run_tests
