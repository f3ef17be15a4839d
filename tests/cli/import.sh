#!/usr/bin/env bash
# Importing perf.data files that are unusual, damaged, or from another version of perf.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# three_samples: with the variables of perf_data.sh passed on.
three_samples() {
	event
	mmap 1 10 0x1000 0x1000 0 /bin/program
	sample 2 10 0x1010 0x1020/0x1010/1 0x1004/0x1018/2
	sample 3 10 0x1030 0x1040/0x1030/0x52
	sample 4 10 0x1050
}

readonly THREE_SAMPLES='2 0x1010 0x1020>0x1010 0x1004>0x1018
3 0x1030 0x1040>0x1030
4 0x1050'

stacks() {
	samples '[.time, .ip, (.branches[] | "\(.from)>\(.to)")] | join(" ")' "$@"
}

test_attributes_of_any_size_are_honoured() {
	local size mode
	for size in 80 96 112 136 160 400; do
		for mode in file pipe; do
			three_samples | make-perf-data "$mode" >in.data
			exits 0 pebt import in.data
			same "$(stacks)" "$THREE_SAMPLES"
		done
	done
}

test_unknown_records_and_features_are_skipped_and_counted() {
	local mode
	for mode in file pipe; do
		{
			three_samples
			echo record 55 0 8:1 8:2
			echo record 55 0
			echo record 99 0 8:3
			echo feature 3 S:the-host
			echo feature 4 4:0xffffff00 s:too-short
			echo feature 200 8:1
		} | make-perf-data "$mode" >in.data
		exits 0 pebt import in.data
		same "$(stacks)" "$THREE_SAMPLES"
		same "$(info '.recordings[0] | "\(.host) \(.kernel) \([.omitted[].count] | add)"')" "the-host null 5"
		said "malformed header sections: 1"
	done
}

test_the_hardware_index_does_not_shift_the_branches() {
	filter=$((ANY_BRANCH | 1 << 17)) hw_idx=7 three_samples | make-perf-data >in.data
	same "$(stacks in.data)" "$THREE_SAMPLES"
	same "$(samples .hw_index in.data | uniq)" 0x7
}

test_records_may_straddle_compressed_ones() {
	local kind mode
	for kind in zstd81 zstd83; do
		for mode in file pipe; do
			three_samples | make-perf-data "$kind" "$mode" >in.data
			exits 0 pebt import in.data
			same "$(stacks)" "$THREE_SAMPLES"
		done
	done
}

test_an_event_that_cannot_be_read_costs_only_what_follows() {
	{ three_samples && echo record 64 0 4:0 4:4000 && sample 9 10 0x99; } | make-perf-data pipe >in.data
	exits 3 pebt import in.data
	said "the rest is lost"
	same "$(stacks || :)" "$THREE_SAMPLES"
	same "$(info '.recordings[0].omitted[].what' || :)" "damaged or missing parts of the imported file"
}

test_a_killed_perf_leaves_every_whole_sample() {
	three_samples | make-perf-data unfinished >in.data
	exits 3 pebt import in.data
	said "in.data: perf did not finish"
	exits 3 pebt dump
	said "cut short"
	same "$(stacks || :)" "$THREE_SAMPLES"
}

test_a_file_cut_anywhere_leaves_every_whole_sample() {
	local whole size expected
	three_samples | make-perf-data hostless >in.data
	whole=$(wc -c <in.data)
	# The last three records have 104, 80 and 56 bytes.
	for ((size = whole - 240; size < whole; size += 8)); do
		head -c "$size" in.data >cut.data
		expected=$(((size >= whole - 136) + (size >= whole - 56)))
		exits 3 pebt import cut.data
		said "cut.data: offset 0x"
		same "[$(stacks || :)]" "[$(head -n "$expected" <<<"$THREE_SAMPLES")]"
	done
	for size in 8 50 104 200; do
		head -c "$size" in.data >cut.data
		exits 1 pebt import cut.data -o none.pebt
		said cut.data
	done
	[[ ! -e none.pebt ]]
}

test_a_length_of_gigabytes_is_refused() {
	three_samples | make-perf-data >in.data
	patch in.data 36 '\x10' # the size of the table of events
	exits 1 pebt import in.data
	said "in.data: offset 0x70: the event attributes claim 68719476864 bytes"
	{
		three_samples
		echo record 9 2 8:1 8:0x1000 4:10 4:10 8:5 8:1000 8:0x4000000000
	} | make-perf-data >in.data
	exits 3 pebt import in.data
	said "a damaged record is skipped"
	same "$(stacks || :)" "$THREE_SAMPLES"
}

test_each_core_type_keeps_its_own_latencies() {
	local fields=$((USUAL_FIELDS | 1 << 14))
	{
		id=1 type=4 config=0x1cd event
		id=2 type=8 config=0x5d0 event
		id=1 tail=8:30 sample 1 10 0x1000 0x1/0x2
		id=2 tail=8:700 sample 2 10 0x1000 0x1/0x2
		echo feature 16 4:2 4:4 S:cpu_core 4:8 S:cpu_atom
		echo feature 30 4:2 S:cpu_core S:0-3 S:cpu_atom S:4-7
	} | make-perf-data >in.data
	same "$(info '.recordings[0].events[] | "\(.core_type) \(.samples)"' in.data)" $'cpu_core 1\ncpu_atom 1'
	same "$(samples .latency in.data)" $'30\n700'
	same "$(samples .event in.data | sort -u | wc -l) $(rows .count branches in.data | xargs)" "2 1 1"
}

# intel_pmu_lbr_save_brstack() goes by the group, and here only its second event asks for them.
test_branch_counters_are_in_the_samples_of_a_whole_group() {
	local fields=$((USUAL_FIELDS | 1 << 14))
	{
		id=1 event
		id=2 config=5 filter=$((1 << 19)) event
		id=3 config=1 event
		id=1 tail="8:0x11 8:0x22 8:30" sample 1 10 0x1000 0x1/0x2 0x3/0x4
		id=3 tail=8:40 sample 2 10 0x1000 0x1/0x2
		echo feature 17 4:1 S:group 4:0 4:2
	} | make-perf-data >in.data
	same "$(samples .latency in.data | xargs)" "30 40"
	same "$(info '.recordings[0].omitted[] | "\(.count) \(.what)"' in.data)" "2 branch counters"
}

# latencies_on KERNEL CPU-ID: what is kept of a weight whose parts are 30, 7 and 9.
latencies_on() {
	{
		fields=$((USUAL_FIELDS | 1 << 24)) event
		tail="4:30 2:7 2:9" sample 1 10 0x1000
		echo feature 4 "S:$1"
		echo feature 6 S:x86_64
		echo feature 9 "S:$2"
	} | make-perf-data >in.data
	samples '"\(.latency) \(.instruction_latency) \(.retire_latency)"' in.data
}

# setup_pebs_adaptive_sample_data() and perf_ibs_parse_ld_st_data() leave the other parts unwritten.
test_stale_parts_of_a_weight_are_not_taken_for_latencies() {
	same "$(latencies_on 6.1.0 GenuineIntel,6,106,6)" "30 null null"
	same "$(latencies_on 6.8.0 GenuineIntel,6,143,8)" "30 7 null"
	same "$(latencies_on 6.12.0 AuthenticAMD,25,17,1)" "30 7 null"
	same "$(latencies_on 6.1.0 GenuineIntel,6,170,4)" "30 7 null"
	same "$(latencies_on 6.12.0 GenuineIntel,6,170,4)" "30 7 9"
}

# get_perf_callchain() and perf_callchain_deferred_output()
test_a_deferred_user_call_chain_joins_its_samples() {
	local kernel=0xffffffffffffff80 user=0xfffffffffffffe00 deferred=0xfffffffffffffd80
	{
		fields=$((1 << 16 | 1 | 2 | 4 | 1 << 5)) flags=$((3 << 38)) event
		echo record 9 1 8:1 8:0xa1 4:10 4:10 8:1 8:4 "8:$kernel" 8:0xa1 "8:$deferred" 8:77
		echo record 9 1 8:1 8:0xa2 4:10 4:10 8:2 8:4 "8:$kernel" 8:0xa2 "8:$deferred" 8:77
		echo record 9 1 8:1 8:0xa3 4:11 4:11 8:3 8:4 "8:$kernel" 8:0xa3 "8:$deferred" 8:78
		round && round && round
		echo record 22 2 8:77 8:2 8:0xb1 8:0xb2 "$(trailer 4 10)"
	} | make-perf-data >in.data
	same "$(samples '[.callchain[] | .address // .] | join(" ")' in.data)" "$kernel 0xa1 $user 0xb1 0xb2
$kernel 0xa2 $user 0xb1 0xb2
$kernel 0xa3"
	same "$(info '.recordings[0].omitted[] | "\(.count) \(.what)"' in.data)" "1 deferred user call chains that never came"
	{ event && echo record 22 2 8:77 8:900 "$(trailer 4 10)"; } | make-perf-data >short.data
	exits 3 pebt import short.data
	said "a damaged record is skipped"
}

test_samples_come_out_in_time_order() {
	{
		event
		sample 30 10 0x3
		sample 10 10 0x1
		round
		sample 20 10 0x2
		sample 50 10 0x5
		round
		sample 40 10 0x4
	} | make-perf-data >in.data
	same "$(samples .time in.data | xargs)" "10 20 30 40 50"
}

test_registers_follow_their_mask() {
	{
		fields=$((USUAL_FIELDS | 1 << 12 | 1 << 18)) user_registers=0x100 registers=0x300000005 event
		tail="8:2 8:0xaa 8:2 8:1 8:2 8:3 8:4" sample 1 10 0x1000
	} | make-perf-data >in.data
	same "$(samples '[.user_registers[], .registers[] | "\(.number)=\(.value)"] | join(" ")' in.data)" \
		"8=0xaa 0=0x1 2=0x2 32=0x3 33=0x4"
}

test_payloads_that_are_not_kept_are_named_and_counted() {
	{
		fields=$((1 << 16 | 1 | 1 << 10 | 1 << 13)) event
		echo record 9 2 8:1 8:0x1000 4:12 4:1 8:2 8:16 8:3 8:4 8:16
	} | make-perf-data >in.data
	exits 0 pebt import in.data
	said "user stacks: 1"
	said "payloads: 1"
	same "$(samples .ip)" 0x1000
}

test_losses_are_counted() {
	{
		three_samples
		echo record 2 0 8:1 8:12 "$(trailer 5 10)"
		echo record 13 0 8:30 "$(trailer 6 10)"
	} | make-perf-data >in.data
	same "$(info .lost in.data)" 42
}

test_an_import_is_the_same_each_time_and_from_a_pipe() {
	three_samples | make-perf-data >in.data
	pebt import -q in.data -o a.pebt --threads 1
	pebt import -q - -o - --threads 4 < <(cat in.data) | cmp - a.pebt
}

test_what_perf_records_here_imports() {
	local way
	build_example
	needs_program perf
	for way in --no-buffering -z --threads; do
		rm -rf in.data
		perf record -q -N "$way" -e cpu-clock -o in.data ./example 100000 >/dev/null 2>err ||
			skip "perf record $way does not work here: $(<err)"
		exits 0 pebt import in.data
		same "$(samples '.ip[2:]' | sort)" "$(perf script -i in.data -F ip | tr -d ' ' | sort)"
		holds "$(info .samples) > 0"
	done
}

test_the_newest_perfs_header_sections_are_known() {
	local size
	for size in 64 128; do
		{ event && sample 1 10 0x400010 && printf 'feature %s\n' '32 4:0 4:0' '33 4:62 4:0' "34 4:$size"; } | make-perf-data >in.data
		exits 0 pebt import in.data
		mv err "notes-$size"
	done
	is_empty "$(grep 'not kept' notes-64 || :)"
	same "$(grep -c 'not kept' notes-128) $(grep -c 'cache line other than' notes-128)" "1 1"
}

test_stacks_whose_filter_names_no_kind_of_branch_are_unfiltered() {
	local filter hw_idx
	for filter in 0 $((1 << 16 | 1)) $((1 << 17)); do
		((filter < 1 << 17)) || hw_idx=0
		{ event && sample 1 10 0x400104 "0x400140/0x400100/$PREDICTED" 0x400110/0x400120; } |
			make-perf-data >in.data
		same "$(rows '"\(.start) \(.count) \(.mispredicts)"' blocks in.data)" "0x400120 1 null"
	done
}

test_a_module_whose_address_was_hidden_takes_no_samples() {
	{ event && kernel_mmap 0 -1 0 /lib/modules/last.ko && misc=1 sample 1 10 0xffffffff81000010; } | make-perf-data >in.data
	same "$(rows .object hot in.data)" null
}

run_tests
