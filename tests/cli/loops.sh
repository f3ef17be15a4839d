#!/usr/bin/env bash
# `pebt loops`, against trip counts that are known from the source.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/flows.sh
. "$SOURCE_DIR/tests/support/flows.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

# loops FILTER FUNCTION [TRACE]
loops() {
	rows "$1" loops "$2" "${3:-flows.pebt}" | xargs
}

has_the_true_means() {
	same "$(for name in five forty three_hundred two_or_six; do loops .mean_trips $name; done | xargs)" "5 40 300 3"
	same "$(loops '"\(.depth):\(.entries):\(.mean_trips)"' nested)" "1:1000:3 2:3000:4"
	same "$(loops '"\(.entries):\(.mean_trips)"' recursive)" "7000:2"
	same "$(loops '"\(.entries):\(.mean_trips)"' dispatch)" "1000:10"
}

test_an_exact_trace_gives_exact_means() {
	record_flows --exact
	has_the_true_means
	exits 0 pebt loops flows.pebt
	said "counts give only the mean trips"
	same "$(loops .trips_median five)" null
}

test_unoptimised_loops_that_test_at_the_top_have_the_same_trips() {
	optimise=-O0 record_flows --exact --ordered
	has_the_true_means
	same "$(loops '.trips[] | "\(.trips)=\(.share)"' two_or_six)" "2=0.75 6=0.25"
}

test_an_ordered_trace_gives_every_run_even_through_recursion() {
	record_flows --exact --ordered
	has_the_true_means
	same "$(loops '.trips[] | "\(.trips)=\(.share)"' two_or_six)" "2=0.75 6=0.25"
	same "$(loops '"\(.whole_runs) \(.trips_min) \(.trips_max)"' recursive)" "7000 2 2"
	same "$(loops '"\(.covered_share) \(.trips_median)"' three_hundred)" "1 300"
}

test_a_loop_has_its_parent_its_line_and_objdumps_size() {
	local start end
	needs_libdw
	record_flows --exact
	same "$(loops 'select(.depth == 2) | .parent' nested)" "$(loops 'select(.depth == 1) | .start' nested)"
	same "$(loops 'select(.depth == 2) | .line' nested)" "$(line_with 'j < inner')"
	start=$(loops .start five)
	end=$((start + $(loops .bytes five)))
	objdump -dw --start-address="$start" --stop-address=$end flows | grep -E '^ +[0-9a-f]+:' >body
	same "$(loops .instructions five)" "$(wc -l <body)"
	tail -n 1 body | grep -qE "j[a-z]+ +${start#0x} "
}

test_a_jump_table_is_part_of_its_loop() {
	record_flows --exact
	objdump -d --disassemble=dispatch flows | grep -qE 'jmp +\*'
	same "$(loops '"\(.depth) \(.back_edges) \(.irreducible)"' dispatch)" "1 9000 false"
}

test_a_cycle_with_two_ways_in_is_one_irreducible_loop() {
	record_flows --exact --ordered
	same "$(loops '"\(.irreducible) \(.entries)"' tangled)" "true 1000"
	# A way in through the middle is a trip of its own.
	same "$(loops '.trips[] | "\(.trips)=\(.share)"' tangled)" "4=0.75 5=0.25"
}

test_a_threaded_interpreter_is_one_row_around_its_natural_loops() {
	local mode
	needs_zydis
	needs_source step
	build threaded -O2 -fno-unroll-loops
	holds "$(objdump -d threaded | sed -n '/<interpret.*>:/,/^$/p' | grep -cE 'jmp +\*') >= 5"
	for mode in --exact "--exact --ordered" "--source step -c 37"; do
		# shellcheck disable=SC2086 # It is several words.
		pebt record -q $mode -o flows.pebt ./threaded
		same "$(loops '"\(.depth):\(.irreducible):\(.mean_trips | if . then round else . end)"' 'interpret*')" "1:true:null 2:false:7"
		same "$(rows .evidence summary flows.pebt --top 0 | grep -c irreducible)" 1
	done
	# Its paths still end at each operation, or they would be as long as the whole run.
	pebt record -q --exact --ordered -o flows.pebt ./threaded
	holds "$(rows .instructions paths 'interpret*' flows.pebt --top 0 | sort -n | tail -n 1) < 100"
}

# A call and its return, seen from a loop, in a file that is not at hand.
test_code_with_no_known_bounds_has_no_loops() {
	{
		event
		mmap 1 10 0x1000 0x1000 0 /gone
		for _ in {1..40}; do
			sample 2 10 0x1015 0x1810/0x1015 0x1010/0x1800 0x1020/0x1000 0x1810/0x1015 0x1010/0x1800
		done
	} | make-perf-data >in.data
	exits 1 pebt loops in.data
	said "a loop cannot be told from calls and returns"
	exits 1 pebt paths in.data
	said "give the files with --binary"
	same "$(rows .kind summary in.data)" hot
}

test_symbols_are_enough_to_find_a_loop() {
	build_loop
	{ loop_header && every_phase 12; } | make-perf-data | pebt import -q --embed symbols - -o flows.pebt
	rm loop
	same "$(loops '"\(.start) \(.instructions)"' loop | labelled)" "top null"
}

test_emulated_stacks_give_means_of_loops_far_longer_than_a_stack() {
	emulate_flows
	pebt import -q flows.perf.data -o flows.pebt
	near "$(loops .mean_trips five)" 5 0.05
	near "$(loops .mean_trips forty)" 40 0.05
	near "$(loops .mean_trips three_hundred)" 300 0.05
	same "$(loops '"\(.whole_runs) \(.covered_share) \(.trips_median)"' forty)" "0 0 null"
	# A stack holds a whole run of two trips more often than one of six.
	near "$(loops '.trips[] | select(.trips == 6) | .share' two_or_six)" 0.25 0.05
	pebt loops -q forty flows.pebt | grep -q "too long to see"
	same "$(pebt loops -q flows.perf.data --format csv)" "$(pebt loops -q flows.pebt --format csv)"
}

test_the_cycles_of_a_trip_are_those_of_its_branch() {
	emulate_flows
	near "$(loops .cycles three_hundred flows.perf.data)" \
		"$(rows 'select(.from_symbol == "three_hundred" and .kind == "cond") | .cycles' branches flows.perf.data)" 0.01
}

test_loops_are_sorted_by_what_is_asked() {
	local order
	record_flows --exact
	same "$(rows .symbol loops flows.pebt --object flows --sort trips --top 2 | xargs)" "main three_hundred"
	same "$(rows .symbol loops flows.pebt --object flows --sort entries --top 1)" recursive
	emulate_flows
	for order in share:share own:own_share entries:entries trips:mean_trips cycles:cycles mispredict-rate:exit_mispredict_rate; do
		same "$(rows ".${order#*:}" loops flows.perf.data --sort "${order%:*}" --top 5)" \
			"$(rows ".${order#*:}" loops flows.perf.data --top 0 | jq -s 'sort | reverse | .[:5][]')"
	done
}

test_the_trace_is_enough() {
	optimise=-O2 record_flows --exact --ordered
	build flows -O0
	exits 0 pebt loops flows.pebt
	is_empty "$(<err)"
}

test_it_says_why_it_has_no_loops() {
	record_flows --exact
	exits 1 pebt loops often flows.pebt
	said "no loop was seen to go round in a function 'often'"
	exits 1 pebt loops "$SOURCE_DIR/testdata/golden/perf.pebt"
	said "record -b"
}

run_tests
