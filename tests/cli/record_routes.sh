#!/usr/bin/env bash
# Hot code is laid out anew, which changes nothing that a program or a trace can show.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# runs_as_alone CASE OPTION...
runs_as_alone() {
	./hot_paths "$1" >alone
	exits 0 pebt record -q --source step "${@:2}" ./hot_paths "$1"
	cmp out alone
	same "$(info .lost)" 0
}

counts() {
	rows 'select(.symbol // "" | startswith("path_")) | "\(.addr) \(.events)"' hot --by instruction | sort
	rows 'select(.from_symbol // "" | startswith("path_")) | "\(.from_addr) \(.to_addr) \(.kind) \(.count)"' branches |
		sort
}

callers() {
	pebt export -q --to folded -o - | grep ';path_[a-z]* [0-9]*$' | sort
}

# The model gets no routes, so it shows what the counts are without them.
has_the_counts_of_plain_code() {
	local name
	needs_source step
	build hot_paths "$@"
	runs_as_alone surprises --exact --model
	counts >plain
	callers >plain.callers
	grep -q ind_jump plain
	grep -q 'path_laps;path_switch;path_add' plain.callers
	for name in surprises storm; do
		runs_as_alone "$name" --exact --no-callers
		counts | diff - plain
		runs_as_alone "$name" --exact
		counts | diff - plain
		callers | sed 's/;surprises_in_a_storm//' | diff - plain.callers
	done
}
run_case "routes change no count" has_the_counts_of_plain_code -fPIE -pie -fno-inline
run_case "nor do they at a fixed address" has_the_counts_of_plain_code -fno-PIE -no-pie -fno-inline

# has_only_true_branches CASE-TO-COUNT CASE-TO-SAMPLE
has_only_true_branches() {
	needs_source step
	build hot_paths
	runs_as_alone "$1" --exact --no-callers
	rows 'select(.from_symbol // "" | startswith("path_")) | "\(.from_addr) \(.to_addr)"' branches | sort -u >taken
	runs_as_alone "$2" -b -F 20000
	rows 'select(.from_symbol // "" | startswith("path_")) | "\(.from_addr) \(.to_addr)"' branches | sort -u >sampled
	(($(wc -l <sampled) > 10))
	is_empty "$(comm -13 taken sampled)"
}
run_case "sampled stacks have only true branches" has_only_true_branches surprises storm
run_case "also between system calls" has_only_true_branches system-calls system-calls

runs_its_new_code() {
	needs_source step
	build hot_paths
	runs_as_alone "$1" --exact --no-callers
	runs_as_alone "$1" -b
}
run_case "a call returns to code that was changed meanwhile" runs_its_new_code protected-code
run_case "also where that is writable" runs_its_new_code writable-code

run_tests
