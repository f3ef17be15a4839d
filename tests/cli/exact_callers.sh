#!/usr/bin/env bash
# What the commands make of an exact trace's calling contexts. Callgrind has the true costs.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

readonly OWN='^(work|heavy|light|fibonacci|next|search|main) '

# record_calls [OPTION...]
record_calls() {
	needs_source step
	needs_libdw
	build uneven_calls -O0 -gdwarf-4
	pebt record -q --exact "$@" ./uneven_calls
}

# inclusive FILE: "FUNCTION COST" for the program's own functions.
inclusive() {
	callgrind_annotate --auto=no --show-percs=no --threshold=100 --inclusive=yes "$1" | tr -d , |
		sed -nE 's|^ *([0-9]+) .*uneven_calls.c:([^ ]*) \[.*|\2 \1|p' | sort
}

totals() {
	rows '"\(.symbol) \(.total_events)"' hot --children --no-inline "$@" | grep -E "$OWN" | sort
}

# totals_are_callgrinds [OPTION...]
totals_are_callgrinds() {
	record_calls "$@"
	needs_consumer valgrind callgrind_annotate
	valgrind -q --tool=callgrind --separate-recs=1 --callgrind-out-file=theirs ./uneven_calls
	# Callgrind adds up the calls of a recursion, each with all that it calls.
	inclusive theirs | grep -v fibonacci >expected
	same "$(wc -l <expected)" 6
	totals --event instructions | grep -v fibonacci | diff expected -
	exits 0 pebt export --to callgrind -o ours
	inclusive ours | grep -v fibonacci | diff expected -
	is_empty "$(grep estimates err ours || :)"
}

run_case "inclusive costs are Callgrind's, and no estimates" totals_are_callgrinds
run_case "and so they are in an ordered trace" totals_are_callgrinds --ordered

test_a_call_has_its_count_and_its_cost() {
	record_calls
	same "$(rows '"\(.caller) \(.count)"' calls work | xargs)" "heavy 1 light 1000"
	same "$(rows '"\(.caller) \(.count)"' calls fibonacci | xargs)" "main 1 fibonacci 176"
	same "$(rows 'select(.callee == "search") | "search \(.weight)"' calls)" "$(totals | grep search)"
	same "$(totals | grep fibonacci)" "$(rows 'select(.symbol == "fibonacci") | "fibonacci \(.events)"' hot)"
}

test_exports_of_stacks_count_each_instruction_once_under_its_callers() {
	local all
	record_calls
	all=$(rows .events hot | jq -s add)
	pebt export -q --to folded -o folded
	same "$(awk '{ sum += $NF } END { print sum }' folded)" "$all"
	same "$(awk '/;main;heavy/ { sum += $NF } END { print "heavy", sum }' folded)" "$(totals | grep heavy)"
	pebt export -q --to firefox -o profile.json
	same "$(jq '[.threads[].samples.weight[]] | add' profile.json)" "$all"
	needs_consumer go
	pebt export -q --to pprof -o pprof
	same "$(go tool pprof -top -nodefraction 0 pprof | awk '$NF == "heavy" { print $NF, $4 }')" "$(totals | grep heavy)"
}

test_a_selection_gives_its_callers_no_more_than_it_keeps() {
	local start
	record_calls
	same "$(totals --symbol work | grep main)" "main $(rows .events hot --symbol work)"
	start=$(address_of uneven_calls work)
	same "$(rows .total_share hot --children --object uneven_calls --addr "$start-$(printf 0x%x $((start + 2)))")" 1
}

test_work_without_contexts_is_under_a_cut_chain() {
	record_calls
	pebt record -q --exact --no-callers -o plain.pebt ./uneven_calls
	same "$(pebt export -q --to folded trace.pebt plain.pebt | sed -n 's/^\[truncated\] //p')" \
		"$(rows .events hot plain.pebt | jq -s add)"
}

test_a_loop_is_ranked_by_all_that_it_calls() {
	record_calls
	same "$(rows '"\(.symbol) \(.mean_trips)"' loops --top 2 | xargs)" "main 5 search 20000"
	holds "$(rows '100 * .own_share | floor' loops search) < 30 && $(rows '100 * .share | floor' loops search) > 60"
	same "$(rows 'select(.kind == "loop") | .symbol' summary | head -1)" search
}

test_so_it_is_by_sampled_chains() {
	record_calls
	pebt record -q --source step -g -c 1000 -o sampled.pebt ./uneven_calls
	holds "$(rows '100 * .own_share | floor' loops search sampled.pebt) < 20"
	holds "$(rows '100 * .share | floor' loops search sampled.pebt) > 60"
}

run_tests
