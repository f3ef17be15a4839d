#!/usr/bin/env bash
# Basic blocks, from stacks and from branch-by-branch traces.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

# blocks FILTER ARGUMENT...: in address order, on one line.
blocks() {
	rows "\"\\(.start):\\($1)\"" blocks "${@:2}" | sort | labelled | xargs
}

steady_loop() {
	build_loop
	{
		loop_header
		every_phase "${1:-12}"
	} | make-perf-data >in.data
}

# Eight turns, from the call of the loop to its return.
traced_loop() {
	local from to time=1
	branch_trace_event
	map_text 1 10 0 loop
	while IFS=/ read -r from to _; do
		traced $((++time)) 10 "$from" "$to"
	done < <(entries "$((AT[main] + 9))/loop" && four_turns && four_turns | sed '$d' && entries done/main)
}

test_a_branch_by_branch_trace_gives_exact_counts() {
	build_loop
	traced_loop | make-perf-data >in.data
	same "$(blocks '"\(.count),\(.executions),\(.instructions)"' in.data)" \
		"loop:1,1,1 top:8,8,2 body:6,6,2 after:6,6,1 skipped:8,8,2 done:1,1,1 leaf:6,6,3"
	same "$(blocks '[.successors[] | "\(.addr)=\(.count)"] | join(",")' in.data | cut -d ' ' -f 1-5)" \
		"loop:top=1 top:body=6,skipped=2 body:leaf=6 after:skipped=6 skipped:top=7,done=1"
	agrees_with_objdump loop in.data
}

test_no_range_is_made_across_a_loss_or_between_threads() {
	build_loop
	{
		branch_trace_event
		map_text 1 10 0 loop
		fork 1 11 10
		traced 2 10 "${AT[call]}" "${AT[leaf]}"
		traced 3 11 "${AT[back]}" "${AT[top]}"
		traced 4 10 "${AT[return]}" "${AT[after]}"
		echo record 2 0 8:1 8:12 "$(trailer 5 10)"
		traced 6 10 "${AT[back]}" "${AT[top]}"
	} | make-perf-data >in.data
	same "$(blocks .count in.data)" leaf:1
}

test_the_code_before_and_after_a_call_has_equal_counts() {
	steady_loop 12
	same "$(blocks .count in.data)" "top:44 body:33 after:33 skipped:44 leaf:33"
}

test_taken_shares_do_not_depend_on_the_depth() {
	local depth
	for depth in 8 16 32; do
		steady_loop "$depth"
		same "$(blocks '"\(.taken_share),\(.not_taken_share)"' in.data)" \
			"top:0.25,0.75 body:null,null after:null,null skipped:1,0 leaf:null,null"
		same "$(rows '"\(.from_addr):\(.kind),\(.taken_share),\(.targets)"' branches in.data | sort | labelled | xargs)" \
			"skip:cond,0.25,null call:call,null,null back:cond,1,null return:ret,null,1"
	done
}

test_executions_are_estimated_only_where_the_event_tells() {
	# 11 samples stand for 11 periods. Four turns have 14 branch and 34 other instructions in all.
	config=4 period=1400 steady_loop
	same "$(blocks .executions in.data)" "top:4400 body:3300 after:3300 skipped:4400 leaf:3300"
	config=1 period=3400 steady_loop
	same "$(blocks .executions in.data)" "top:4400 body:3300 after:3300 skipped:4400 leaf:3300"
	{
		type=4 config=0x20c4 period=1100 loop_header
		period=1100 every_phase 8
		echo feature 9 S:GenuineIntel,6,85,4
	} | make-perf-data >in.data
	same "$(blocks .executions in.data)" "top:4400 body:3300 after:3300 skipped:4400 leaf:3300"
	steady_loop
	same "$(rows .executions blocks in.data | sort -u)" null
}

test_cycles_belong_to_whole_ranges() {
	local cycles
	build_loop
	{
		loop_header
		for cycles in {1..9} 555; do
			stack "return/after/$((cycles << 4 | (cycles > 8 ? MISPREDICTED : PREDICTED)))" call/leaf/0x72 back/top
		done
	} | make-perf-data >in.data
	same "$(blocks '"\(.cycles),\(.cycles_median),\(.cycles_p90),\(.cycles_p99),\(.ipc),\(.mispredict_rate)"' in.data)" \
		"top:null,null,null,null,null,null body:null,null,null,null,null,0 leaf:60,5,9,555,0.05,0.2"
	same "$(blocks '"\(.instructions),\(.cycles)"' in.data --by range)" "top:4,7 leaf:3,60"
}

test_impossible_ranges_are_dropped_and_counted_by_reason() {
	build_loop
	{
		loop_header
		stack return/after call/leaf
		stack skip/skipped return/after
		stack back/top back/top
		stack body/top back/top
		stack skip/top back/top
		stack call/leaf "back/$((AT[body] + 1))"
		stack 0x7000/0x7000 back/top
		stack "${AT[main]}/top" call/leaf
	} | make-perf-data >in.data
	exits 0 pebt blocks in.data
	said "1 of 8 ranges that run backwards"
	said "1 of 8 ranges that pass a branch that is always taken"
	said "2 of 8 ranges that end where the code has no branch"
	said "1 of 8 ranges that end in a branch that goes elsewhere"
	said "1 of 8 ranges that start inside an instruction"
	said "1 of 8 ranges that run into the kernel or another object"
	same "$(blocks .count in.data)" leaf:1
}

test_a_return_from_an_interrupt_neither_makes_nor_splits_a_block() {
	build_loop
	{
		flags=$EXCLUDE_KERNEL loop_header
		stack return/after 0xffffffff81000000/"$((AT[leaf] + 1))" call/leaf back/top
		stack return/after call/leaf
	} | make-perf-data >in.data
	same "$(blocks .count in.data)" "top:1 body:1 leaf:1"
	exits 0 pebt blocks in.data
	said "1 of 4 ranges that run into the kernel"
	said "1 of 4 ranges that resume inside a block"
}

test_a_call_from_the_kernel_into_a_module_starts_a_block() {
	local kernel=0xffffffff81000000 module=0xffffffffc0000000
	{
		event
		kernel_mmap "$kernel" 0x10000 "$kernel" '[kernel.kallsyms]_text'
		kernel_mmap "$module" 0x1000 0 /lib/modules/driver.ko
		misc=1 sample 1 10 "$kernel" "$((module + 0x30))/$((kernel + 0x105))" "$((kernel + 0x100))/$((module + 0x10))"
	} | make-perf-data >in.data
	same "$(rows '"\(.object) \(.start) \(.count)"' blocks in.data)" "/lib/modules/driver.ko 0x10 1"
}

test_a_function_is_found_by_the_name_that_its_source_gives_it() {
	local name
	[[ $HAVE_DEMANGLER == yes ]] || skip "this build has no demangler"
	steady_loop
	objcopy --redefine-sym loop=_ZN2ns5twiceIlEET_S1_ --redefine-sym leaf=leaf.isra.0 loop
	for name in ns::twice 'ns::twice<long>' 'long ns::twice<long>(long)' _ZN2ns5twiceIlEET_S1_; do
		same "$(rows .symbol blocks --annotate "$name" in.data | uniq)" "long ns::twice<long>(long)"
	done
	same "$(rows .symbol blocks --annotate leaf in.data | uniq)" leaf.isra.0
	exits 1 pebt blocks --annotate long in.data
}

test_stacks_that_leave_branches_out_give_no_ranges() {
	filter=$((1 << 11 | 1)) steady_loop
	exits 1 pebt blocks in.data
	said "call-stack mode"
	filter=16 steady_loop
	exits 1 pebt blocks in.data
	said "filter leaves out"
	same "$(rows .taken_share branches in.data | sort -u)" null
}

test_without_code_blocks_are_split_as_observed_and_say_so() {
	steady_loop
	pebt import -q --embed symbols in.data
	rm loop
	exits 0 pebt blocks
	said "split only at the branches that were seen taken"
	same "$(rows '"\(.split) \(.instructions)"' blocks | sort -u)" "observed null"
	same "$(rows .count blocks | xargs)" "44 44 33 33 33"
	same "$(rows 'select(.taken_share == 0.25) | .start' blocks | labelled)" top
	pebt blocks --annotate loop | grep "no code"
}

test_arm_blocks_end_after_a_whole_instruction() {
	{
		event
		sample 1 10 0x100 0x110/0x100 0x108/0x10c 0x110/0x100 0x110/0x100
		echo feature 6 S:aarch64
	} | make-perf-data >in.data
	same "$(rows '"\(.start)-\(.end):\(.count)"' blocks in.data | xargs)" "0x100-0x10c:2 0x10c-0x114:2"
}

test_annotation_lists_every_instruction_of_the_function() {
	steady_loop
	same "$(rows '"\(.count) \(.instruction) \(.taken_share)"' blocks --annotate loop in.data | labelled)" \
		"0 xor eax, eax null
44 test edi, 0x3 null
44 jz skipped 0.25
33 add eax, 0x10000 null
33 call leaf null
33 add eax, 0x2 null
44 dec edi null
44 jnz top 1
0 ret null
0 xor eax, eax null
0 jmp after null"
	pebt blocks --annotate "${AT[body]}" in.data | grep "call 0x.* leaf$"
	exits 1 pebt blocks --annotate lop in.data
	said "no function matches 'lop'"
}

test_graphviz_draws_the_function_whatever_its_name() {
	needs_program dot
	steady_loop
	objcopy --redefine-sym 'loop=a"\l<&amp;' loop
	pebt blocks --format dot in.data >graph.dot
	same "$(dot -Tplain graph.dot | cut -d ' ' -f 1 | grep -E 'node|edge' | uniq -c | xargs)" "8 node 9 edge"
	dot -Tsvg graph.dot | grep -F 'a&quot;\l&lt;&amp;amp; (loop)'
}

test_the_instruction_path_runs_from_the_oldest_branch_to_the_ip() {
	build_loop
	{
		loop_header
		ip=$((AT[leaf] + 1)) stack call/leaf back/top
		ip=${AT[skipped]} stack skip/skipped return/after
	} | make-perf-data >in.data
	pebt import -q in.data
	rm loop
	same "$(samples '[.instructions[] | .gap // (.text | split(" ")[0])] | join(",")' --insns)" \
		$'jnz,test,jz,add,call,nop,nop\nret,run backwards,dec'
}

test_an_indirect_branch_shows_the_spread_of_its_targets() {
	build_loop
	{
		loop_header
		stack return/after{,,} return/never
	} | make-perf-data >in.data
	same "$(rows '"\(.to_addr) \(.targets) \(.target_share)"' branches --raw in.data | labelled | xargs)" \
		"after 2 0.75 never 2 0.25"
}

# agrees_on_each_branch ARGUMENT...: a conditional branch has the same figures in both commands.
agrees_on_each_branch() {
	local function=$1
	shift
	rows 'select(.kind == "cond" and .taken_share and .from_symbol == "'"$function"'") |
		"\(.from_addr) \(.taken_share) \(.mispredicts) \(.mispredict_rate)"' branches "$@" | sort >by_branch
	rows 'select(.taken_share > 0) | "\(.addr) \(.taken_share) \(.mispredicts) \(.mispredict_rate)"' \
		blocks --annotate "$function" "$@" | sort >by_block
	[[ -s by_branch ]]
	diff by_branch by_block
}

test_branches_leaves_out_of_a_taken_share_the_ranges_that_cannot_have_run() {
	build_loop
	{
		loop_header
		every_phase 8
		stack "back/top/$MISPREDICTED" return/after
		stack "skip/skipped/$PREDICTED" "back/top/$MISPREDICTED"
		# This one passes over the call.
		stack "back/top/$PREDICTED" back/top
	} | make-perf-data >in.data
	agrees_on_each_branch loop in.data
}

test_branches_and_blocks_agree_on_a_real_recording() {
	needs_binaries propeller_sample_1.bin
	agrees_on_each_branch main "$RECORDINGS/autofdo/propeller_sample_1.perfdata1" --binary "$PEBT_BINARIES/propeller_sample_1.bin"
}

test_the_mix_counts_each_instruction_as_often_as_it_ran() {
	build_loop
	traced_loop | make-perf-data >in.data
	same "$(rows '"\(.mnemonic) \(.executions)"' mix in.data | xargs)" "add 12 nop 12 dec 8 jnz 8 jz 8 test 8 ret 7 call 6 xor 1"
	same "$(rows '"\(.category) \(.executions) \(.mnemonic)"' mix in.data --by category --top 2 | xargs)" "BINARY 20 null COND_BR 16 null"
	same "$(rows '"\(.extension) \(.share)"' mix in.data --by extension)" "BASE 1"
	same "$(rows '"\(.mnemonic) \(.executions)"' mix in.data --symbol leaf | xargs)" "nop 12 ret 6"
	rm loop
	exits 1 pebt mix in.data
	said "the code is not at hand"
}

# footprint_agrees UNIT SIZE: with the samples of an exact trace, which count each instruction.
footprint_agrees() {
	local address events
	needs_source step
	build call_shapes -O0 -static
	pebt record -q --exact ./call_shapes
	rows '"\(.addr) \(.events)"' hot --by instruction | while read -r address events; do
		echo "$((address / $2 * $2)) $events"
	done | awk '{ sum[$1] += $2 } END { for (start in sum) printf "0x%x %d\n", start, sum[start] }' | sort >expected
	rows 'select(.weight > 0) | "\(.start) \(.weight)"' blocks --by "$1" | sort | diff expected -
	same "$(pebt blocks --by "$1" | awk '$1 == "90%" { print $3 }')" \
		"$(sort -k 2,2nr expected | awk '{ sums[NR] = all += $2 } END { for (n = 1; sums[n] < 0.9 * all; n++); print n }')"
}

run_case "the footprint in cache lines is that of the instructions" footprint_agrees cache-line 64
run_case "the footprint in pages is that of the instructions" footprint_agrees page 4096

test_a_listing_of_samples_names_the_targets_of_its_calls() {
	build_loop
	{ loop_header && sample 2 10 "${AT[top]}"; } | make-perf-data >in.data
	pebt blocks in.data --annotate loop | grep -E " call ${AT[leaf]} -> leaf$"
	same "$(rows 'select(.target) | "\(.addr) \(.target)"' blocks in.data --annotate loop)" "${AT[call]} leaf"
}

run_tests
