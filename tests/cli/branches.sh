#!/usr/bin/env bash
# The hot-branch histogram.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

# Each branch leads by one measure. Flags hold the prediction, and the cycles times 16.
rivals() {
	event
	mmap 1 10 0x1000 0x1000 0 /first
	mmap 1 10 0x800 0x100 0 /second
	period=9000 sample 2 10 0x1000 0x1001/0x1000/0x12
	sample 3 10 0x1000 0x1002/0x1000/0x12{,,,,}
	sample 4 10 0x1000 0x1003/0x1000/0x11{,} 0x1003/0x1000/0x12
	sample 5 10 0x1000 0x1004/0x1000/0x11
	sample 6 10 0x1000 0x1005/0x800/0x642
	sample 7 10 0x1000 0x1006/0x800/0x3c2{,}
}

test_each_order_has_its_own_leader() {
	local order leaders=""
	rivals | make-perf-data >in.data
	for order in weight count mispredicts mispredict-rate cycles total_cycles; do
		leaders+=$(rows .from_addr branches in.data --top 1 --sort "$order")
	done
	same "$leaders" 0x10x20x30x40x50x6
}

test_figures_are_exact() {
	rivals | make-perf-data >in.data
	same "$(pebt branches in.data --format csv | cut -d, -f 2-8,11 | sed -n '1p;4,5p')" \
		"count,weight,share,mispredicts,mispredict_rate,cycles,total_cycles,from_addr
3,3000,0.142857143,2,0.666666667,1,3,0x3
2,2000,0.0952380952,0,0,60,120,0x6"
}

test_branches_group_by_object() {
	rivals | make-perf-data >in.data
	same "$(rows '"\(.count) \(.from_object) \(.to_object) \(.to_addr)"' branches in.data --by object)" \
		$'10 /first /first null\n3 /first /second null'
}

test_several_inputs_add_up() {
	rivals | make-perf-data >in.data
	{ rivals && sample 8 10 0x1000; } | make-perf-data | pebt import -q -
	same "$(rows .count branches in.data trace.pebt | xargs)" "2 10 6 4 2 2"
}

test_mispredicts_are_counted_and_are_a_share_of_the_taken() {
	rivals | make-perf-data >in.data
	same "$(pebt branches in.data --top 1 --sort mispredicts | sed -n '2,3p' | awk '{ print $3, $4, NR == 1 ? $5 : "" }' | xargs)" \
		"mispredicts miss rate 2 66.67%"
}

test_a_branch_ranks_by_the_mispredicts_of_all_its_targets() {
	local turn order
	{
		event
		for turn in {0..8}; do
			sample 2 10 0x1000 "0x1100/$((0x2000 + (turn + 1) % 4 * 16))/0x191" "0x1020/0x10f0/$((turn < 4 ? 0x191 : 0x52))"
		done
		# One rare target that was mispredicted does not make a branch the worst.
		sample 2 10 0x1000 0x1200/0x3000/0x191 0x1200/0x3010/0x52{,,}
	} | make-perf-data >in.data
	for order in mispredicts mispredict-rate mispredict-cost; do
		same "$(rows '"\(.from_addr):\(.to_addr):\(.mispredicts)/\(.count)"' branches in.data --sort $order | xargs)" \
			"0x1100:0x2010:9/9 0x1020:0x10f0:4/9 0x1200:0x3010:1/4"
	done
	pebt branches -q in.data --sort mispredicts | grep '0x1100 .*0x2010 .*and 3 more'
	same "$(rows .count branches in.data | wc -l)" 7
}

test_prediction_that_was_not_recorded_is_unknown() {
	{
		event
		sample 1 10 0x1000 0x1010/0x1000
	} | make-perf-data >in.data
	same "$(rows '"\(.mispredicts) \(.mispredict_rate) \(.cycles)"' branches in.data)" "null null null"
	same "$(samples '.branches[0].mispredicted' in.data)" null
	exits 0 pebt branches in.data --sort mispredicts
	said "no prediction"
}

counts() {
	rows '"\(.from_addr):\(.count)"' branches in.data "$@" | sort | xargs
}

repeats() {
	event
	sample 1 10 0x20 0x10/0x20 0x10/0x20
	sample 2 10 0x30 0x40/0x30 0x40/0x30
	sample 3 10 0x30 0x40/0x30 0x50/0x60 0x50/0x60
}

test_a_repeated_newest_entry_is_dropped_only_if_it_runs_forward() {
	repeats | make-perf-data >in.data
	same "$(counts)" "0x10:1 0x40:3 0x50:2"
	same "$(counts --raw)" "0x10:2 0x40:3 0x50:2"
	exits 0 pebt branches in.data
	said "left out 1 repeated newest entries"
}

test_a_repeat_in_a_filtered_stack_stays() {
	filter=16 repeats | make-perf-data >in.data
	same "$(counts)" "0x10:2 0x40:3 0x50:2"
}

test_padding_and_returns_from_the_kernel_are_dropped() {
	{
		flags=$EXCLUDE_KERNEL event
		sample 1 10 0x20 0x30/0x20 0xffffffff81000000/0x28 0x10/0x20 0/0 0/0
	} | make-perf-data >in.data
	same "$(counts)" "0x10:1 0x30:1"
	exits 0 pebt branches in.data
	said "left out 2 all-zero entries"
	said "also 1 returns from the kernel"
}

test_a_trace_with_no_branches_says_what_it_has() {
	{
		event
		sample 1 10 0x20
	} | make-perf-data >in.data
	exits 1 pebt branches in.data
	said "its 1 samples have no branches"
	[[ ! -s out ]]
}

test_names_from_a_trace_stay_text() {
	local format
	{
		event
		mmap 1 10 0x1000 0x1000 0 $'=cmd,"\e[31m\xff\xe2\x80\xae\xc3\xa9'
		sample 2 10 0x1000 0x1001/0x1000
	} | make-perf-data >in.data
	for format in text csv json; do
		pebt branches in.data --format "$format"
		pebt hot in.data --format "$format"
	done >all
	pebt dump in.data >>all
	pebt info in.data >>all
	is_empty "$(tr -d '\n -~' <all | sed $'s/\xc3\xa9//g')"
	grep -qF $',"\'=cmd,""\\x1b[31m\\xff\\xe2\\x80\\xae\xc3\xa9",' all
	same "$(rows '.from_object | explode | .[5:] | @csv' branches in.data)" 34,27,91,51,49,109,65533,8238,233
}

test_stored_sums_of_cycles_are_those_of_the_entries() {
	local trace=$SOURCE_DIR/testdata/golden/many-uses.pebt
	edit-trace unpack <"$trace" | grep -a acyc
	same "$(rows .total_cycles branches "$trace")" "$(samples '.branches[].cycles' "$trace" | jq -s add)"
}

run_tests
