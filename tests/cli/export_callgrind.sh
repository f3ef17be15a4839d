#!/usr/bin/env bash
# The export for Callgrind's readers, against Callgrind itself and callgrind_annotate.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

# records OBJECT FILE [COLUMN]
records() {
	awk -v object="$1" -v column="${3:-}" -f "$SOURCE_DIR/tests/support/callgrind_records.awk" "$2" | sort
}

# annotate FILE [OPTION...]: any complaint of the reader is a failure.
annotate() {
	callgrind_annotate --auto=no --show-percs=no --threshold=100 "${@:2}" "$1" 2>complaints | tr -d ,
	is_empty "$(<complaints)"
}

# The sums of the cost lines, which the reader works out where no line states them.
totals() {
	grep -v '^totals:' "$1" >untotalled
	annotate untotalled | sed -n 's/PROGRAM TOTALS (calculated)//p' | xargs
}

# inclusive FILE SOURCE: "FUNCTION COST" for the functions of one source file.
inclusive() {
	annotate "$1" --inclusive=yes | sed -nE "s|^ *([0-9]+) .*$2:([^ ]*) \[.*|\2 \1|p" | sort
}

run_both() {
	needs_source step
	needs_libdw
	needs_consumer valgrind callgrind_annotate
	build call_shapes -O0 -gdwarf-4 -no-pie -Wl,-z,lazy "$@"
	valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --compress-pos=no --separate-recs=1 \
		--skip-plt=no --callgrind-out-file=theirs ./call_shapes
	pebt record -q --exact --no-callers ./call_shapes
	exits 0 pebt export --to callgrind -o ours
}

# The records of the functions in the program's own source. Callgrind has no names for PLT stubs, and
# counts the times that a branch was reached only on the paths that also took it. Line 0 is no line.
own_records() {
	records call_shapes "$1" | sed 's/ \[PLT]//' | grep -vE '^call .* (qsort|strtol|__isoc23_strtol)[ @][^p]' >all
	awk 'NR == FNR { if ($4 ~ /^call_shapes.c:[1-9]/) own[$2]; next }
		$2 in own { print $1, $2, $3 ~ /@plt|^0x0/ ? "stub" : $3, $4, $1 == "cost" ? $5 : "" }' all all
}

test_an_exact_trace_has_callgrinds_instructions_lines_calls_and_jumps() {
	run_both
	own_records theirs >expected
	holds "$(grep -c ^cost expected) > 100 && $(grep -c ^call expected) > 10 && $(grep -c ^jump expected) > 4"
	diff expected <(own_records ours)
	# A conditional jump was reached as often as its instruction ran.
	same "$(records call_shapes ours | awk '$1 == "cost" { ran[$2] = $5 } $1 == "jump" && NF == 5 { print $5 == ran[$2] }' | uniq)" 1
	same "$(totals ours)" "$(rows .events hot | jq -s add)"
}

# estimates_agree [FLAG...]
estimates_agree() {
	local function
	local -A true ours
	run_both "$@"
	said "they are estimates"
	grep -q '^desc: Inclusive costs: .* estimates' ours
	grep -q '^desc: .*software-made' ours
	while read -r function; do true[${function% *}]=${function#* }; done < <(inclusive theirs call_shapes.c)
	while read -r function; do ours[${function% *}]=${function#* }; done < <(inclusive ours call_shapes.c)
	# All calls of a function cost the same here, so the estimates are exact.
	for function in leaf once thrice rally compare; do
		same "$function ${ours[$function]}" "$function ${true[$function]}"
	done
	holds "${ours[pong]} > 0 && ${ours[pong]} < ${ours[ping]} && ${ours[ping]} < ${ours[rally]}"
	# Under Valgrind, libc chooses other routines.
	holds "${ours[sort]} * 100 / ${true[sort]} >= 95 && ${ours[sort]} * 100 / ${true[sort]} < 105"
	holds "${ours[parse]} < 3 * ${true[parse]}"
}

run_case "estimated inclusive costs are Callgrind's, through cycles and lazy binding" estimates_agree
run_case "and with the stubs in .plt.sec" estimates_agree -fcf-protection -Wl,-z,ibtplt

test_inclusive_costs_of_real_chains_are_those_of_hot() {
	needs_source perf
	needs_libdw
	needs_consumer callgrind_annotate
	build callers -g -pthread
	pebt record -q -g -e cpu-clock:u --stack-size 64000 ./callers deep
	exits 0 pebt export --to callgrind -o ours
	is_empty "$(grep estimates err ours || :)"
	inclusive ours callers.c >costs
	grep -q '^descend ' costs
	same "$(<costs)" "$(rows 'select(.file // "" | endswith("callers.c")) | "\(.symbol) \(.total_events)"' hot --children --no-inline | sort)"
}

test_a_sample_counts_once_for_a_function_that_recurs_or_has_no_caller() {
	needs_consumer callgrind_annotate
	build_loop
	{
		chain_event
		map_text 1 10 0 loop
		chained 2 7 "${AT[leaf]}" "${AT[after]}" "${AT[after]}" "${AT[after]}"
		chained 3 7 "${AT[leaf]}" "${AT[after]}"
		chained 4 100 "${AT[leaf]}"
	} | make-perf-data >in.data
	pebt export -q --to callgrind in.data -o ours
	same "$(inclusive ours '')" $'leaf 114\nloop 14'
	# The calls are at the first byte of their instruction, and count samples.
	same "$(records loop ours | grep ^call)" "$(printf "call ${AT[call]} %s\n" 'leaf 2' 'loop 1')"
}

test_branch_stacks_give_executions_jumps_calls_and_mispredicts() {
	needs_consumer callgrind_annotate
	build_loop
	{
		loop_header
		stack "back/top/$MISPREDICTED" return/after call/leaf back/top skip/skipped back/top
		stack "back/top/$MISPREDICTED" return/after call/leaf
	} | make-perf-data >in.data
	pebt export -q --to callgrind in.data -o ours
	grep -qx 'events: cycles Executed Mispredicted' ours
	same "$(totals ours)" "2000 $(rows '.count * .instructions' blocks in.data | jq -s add) 2"
	same "$(records loop ours | grep -v ^cost)" "$(printf '%s\n' "call ${AT[call]} leaf 2" \
		"jump ${AT[skip]} ${AT[skipped]} 1 2" "jump ${AT[back]} ${AT[top]} 3 3")"
	same "$(records loop ours 3 | awk '$1 == "cost" { print $2, $5 }')" "${AT[back]} 2"
	pebt export -q --to callgrind in.data --symbol leaf -o ours
	same "$(records loop ours | cut -d ' ' -f 1-3 | grep -v '^cost .* leaf$')" "call ${AT[call]} leaf"
}

test_filtered_stacks_give_calls_and_no_executions() {
	build_loop
	{
		filter=$((1 << 4)) loop_header
		stack call/leaf call/leaf
	} | make-perf-data >in.data
	pebt export -q --to callgrind in.data -o ours
	grep -qx 'events: cycles' ours
	same "$(records loop ours | grep -v ^cost)" "call ${AT[call]} leaf 2"
}

test_inlined_code_is_on_its_innermost_line() {
	sample_every_inlined_instruction
	pebt export -q --to callgrind in.data -o ours
	diff <(true_frames | awk '$2 == 0 { print $1, $3 }') <(records program ours | awk '{ print $2, $(NF - 1) }')
	same "$(grep -c '^fl=.*/inlined.cc$' ours) $(grep -c '^fn=' ours)" "1 1"
}

test_a_name_cannot_forge_a_line() {
	needs_consumer callgrind_annotate
	{
		event
		mmap 1 10 0x1000 4096 0 $'/a\rfn=b\e'
		sample 2 10 0x1008
	} | make-perf-data >in.data
	pebt export -q --to callgrind in.data -o ours
	is_empty "$(tr -d '\n[:print:]' <ours)"
	same "$(totals ours)" 1000
}

test_public_recordings_have_the_totals_of_hot_for_each_event() {
	local name file
	needs_recordings
	needs_consumer callgrind_annotate
	for name in perf.data.i686-3.4 perf_with_add_counter.data perf.data.callgraph_and_branch-3.8 cmov_3.perfscript; do
		file=$(find "$RECORDINGS/" -name "$name")
		pebt export -q --to callgrind "$file" -o ours
		pebt hot -q --format json "$file" | jq 'group_by(.event)[] | map(.events) | add' | sort -n >expected
		same "$(totals ours | xargs -n 1 | sed -n "1,$(wc -l <expected)p" | sort -n)" "$(<expected)"
	done
}

test_a_selection_that_leaves_nothing_is_refused() {
	exits 1 pebt export --to callgrind "$SOURCE_DIR/testdata/golden/step.pebt" --pid 1 -o ours
	said "nothing to export"
	[[ ! -e ours ]]
}

run_tests
