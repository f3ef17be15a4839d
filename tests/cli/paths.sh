#!/usr/bin/env bash
# `pebt paths`, `pebt latency`, and what mispredicts cost.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/flows.sh
. "$SOURCE_DIR/tests/support/flows.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

test_the_paths_of_an_ordered_trace_are_those_of_the_source() {
	record_flows --exact --ordered
	same "$(rows 'select(.starts == "loop") | "\(.count):\(.ends)"' paths dispatch flows.pebt | sort | xargs)" \
		"1000:leaves 1000:repeats 1000:repeats 1000:repeats 2000:repeats 4000:repeats"
	same "$(rows .count paths correlated flows.pebt | awk '{ sum += $1 } END { print NR, sum }')" "4 1000"
}

test_paths_add_up_to_the_counts_of_their_blocks() {
	local function
	record_flows --exact --ordered
	for function in dispatch correlated nested recursive; do
		same "$(rows '"\(.blocks[]) \(.count)"' paths $function flows.pebt |
			awk '{ sums[$1] += $2 } END { for (block in sums) print block, sums[block] }' | sort)" \
			"$(rows "select(.symbol == \"$function\")"' | "\(.start) \(.count)"' blocks flows.pebt | sort)"
	done
}

test_emulated_stacks_give_the_shares_of_an_ordered_trace() {
	local path share
	emulate_flows
	needs_source step
	pebt record -q --exact --ordered -o flows.pebt ./flows 20000
	rows '"\(.blocks | join(",")) \(.start_share)"' paths '[cd][oi][rs]*' flows.pebt --top 0 --object flows >truth
	rows '"\(.blocks | join(",")) \(.start_share)"' paths flows.perf.data >seen
	holds "$(wc -l <truth) == 11"
	while read -r path share; do
		near "$(awk -v path="$path" '$1 == path { print $2 }' seen)" "$share" 0.1
	done <truth
}

test_the_shares_of_paths_are_weighted_by_period() {
	build_loop
	{
		loop_header
		for _ in {1..6}; do
			period=100 stack back/top skip/skipped back/top
		done
		period=1800 stack back/top return/after call/leaf back/top
	} | make-perf-data >in.data
	# The last entry of each stack begins a path that is cut off at once, and so tells nothing.
	same "$(rows '"\(.count):\(.start_share)"' paths loop in.data | xargs)" "1:0.75 6:0.25"
}

test_only_the_branch_that_follows_from_another_is_shown() {
	needs_libdw
	record_flows --exact --ordered
	same "$(rows '"\(.line) \(.earlier_line) \(.agreement) \(.pairs)"' paths correlated --by correlation flows.pebt)" \
		"$(line_with '/* last */') $(line_with '/* first */') 1 1000"
}

test_counts_give_the_targets_but_no_order() {
	record_flows --exact
	same "$(rows '"\(.to_symbol):\(.target_share)"' paths main --by target flows.pebt | xargs)" "often:0.9 seldom:0.1"
	same "$(rows .count paths dispatch --by target flows.pebt | xargs)" "4000 2000 1000 1000 1000 1000"
	exits 1 pebt paths flows.pebt
	said "counts have no order"
	exits 1 pebt latency flows.pebt
	said "--exact --ordered"
}

test_without_cycles_a_call_takes_its_instructions() {
	local function
	record_flows --exact --ordered
	for function in two_or_six three_hundred correlated; do
		near "$(rows 'select(.unit == "instructions" and .covered_share == 1) | .mean * .count' latency $function flows.pebt)" \
			"$(rows "select(.symbol == \"$function\") | .instructions * .count" blocks flows.pebt | jq -s add)" 0.000001
	done
	# Each call is 1, 3 or 7 activations.
	same "$(rows '.times[] | .share * 7 | round' latency recursive flows.pebt | xargs)" "4 2 1"
}

test_a_call_that_is_longer_than_a_stack_has_no_time() {
	emulate_flows
	same "$(rows '"\(.count > 1000) \(.whole) \(.covered_share) \(.mean)"' latency forty flows.perf.data)" "true 0 0 null"
}

test_the_slowest_functions_are_sought_among_all() {
	local order
	record_flows --exact --ordered
	for order in count mean median p90 p99 max; do
		same "$(rows ".$order" latency flows.pebt --sort $order --top 5)" \
			"$(rows ".$order" latency flows.pebt --top 0 | jq -s 'sort | reverse | .[:5][]')"
	done
	emulate_flows
	exits 0 pebt latency flows.perf.data --sort max
	said "may be the slowest"
	exits 2 pebt latency flows.pebt --sort max --from main --to main
}

# In a made-up program, 0x1100 calls 0x1200, which jumps once and returns.
call_and_return() {
	local call=$((4 << 20)) return=$((6 << 20)) conditional=$((1 << 20))
	sample 2 10 0x1110 0x1230/0x1105/$((return | $2 << 4)) 0x1210/0x1220/$((conditional | $1 << 4 | ${3:-$PREDICTED})) \
		0x1100/0x1200/$((call | 99 << 4))
}

made_up_calls() {
	event
	mmap 1 10 0x1000 0x1000 0 /program
	for _ in {1..30}; do
		call_and_return 3 4
	done
	for _ in {1..10}; do
		call_and_return 3 24 "$MISPREDICTED"
	done
}

test_a_call_takes_the_cycles_after_it_up_to_its_return() {
	made_up_calls | make-perf-data >in.data
	same "$(rows '"\(.count) \(.unit) \(.mean) \(.median) \(.p90)"' latency in.data)" "40 cycles 12 7 27"
	same "$(rows '"\(.min) \(.max)"' latency in.data --from 0x220 --to 0x230)" "4 24"
	exits 2 pebt latency in.data --from 0x220
}

test_a_mispredict_costs_what_it_adds_to_the_cycles_around_it() {
	made_up_calls | make-perf-data >in.data
	same "$(rows '"\(.from_addr) \(.mispredict_penalty) \(.mispredict_cost)"' branches in.data --sort mispredict-cost --top 1)" \
		"0x210 20 200"
}

run_tests
