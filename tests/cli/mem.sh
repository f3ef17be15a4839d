#!/usr/bin/env bash
# Memory samples. The data-source words follow Linux's perf_mem_data_src.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

readonly LOAD=2 STORE=4 HIT=$((2 << 5)) MISS=$((4 << 5)) L1=$((8 << 5)) L3=$((0x40 << 5)) REMOTE_RAM=$((0x100 << 5))
readonly MODIFIED=$((0x10 << 19)) NO_SNOOP=$((2 << 19)) LOCKED=$((2 << 24)) TLB_HIT=$((2 << 26)) TLB_MISS=$((4 << 26))

memory_event() {
	fields=$((USUAL_FIELDS | 8 | (${cpu:+1} + 0) << 7 | 1 << 14 | 1 << 15)) event
	mmap 1 10 0x1000 0x1000 0 "${program:-/program}"
}

# access PID IP ADDRESS LATENCY SOURCE
access() {
	data_address=$3 tail="8:$4 8:$5" sample 2 "$1" "$2"
}

accesses() {
	local latency
	memory_event
	for latency in {1..9} 100; do
		access 10 0x1010 $((0x7000 + latency)) "$latency" $((LOAD | HIT | L1 | NO_SNOOP | TLB_HIT))
	done
	access 10 0x1020 0x7008 300 $((LOAD | HIT | L3 | MODIFIED | LOCKED | TLB_MISS))
	access 11 0x1020 0x7008 0 $((STORE | MISS | L1))
}

test_each_instruction_has_its_percentiles_and_counts() {
	accesses | make-perf-data >in.data
	same "$(pebt mem in.data --format csv | cut -d , -f 2,5-15,21)" \
		"samples,loads,stores,total_latency,latency,latency_median,latency_p90,latency_p99,latency_max,tlb_misses,locked,modified,addr
1,1,0,300,300,300,300,300,300,1,1,1,0x20
10,10,0,145,14.5,5,9,100,100,0,0,0,0x10
1,0,1,,,,,,,,0,,0x1020"
	same "$(rows '"\(.samples) \(.latency_max)"' mem in.data --by function --sort samples --top 1)" "11 300"
}

test_addresses_group_by_line_and_page_within_a_process() {
	accesses | make-perf-data >in.data
	same "$(rows '"\(.pid):\(.data_address):\(.samples)"' mem in.data --by cache-line | xargs)" \
		"10:0x7000:10 10:0x7040:1 11:0x7000:1"
	same "$(rows '"\(.pid):\(.data_address):\(.samples)"' mem in.data --by page | xargs)" "10:0x7000:11 11:0x7000:1"
}

test_levels_come_from_the_number_or_the_flags() {
	{
		memory_event
		access 10 0x1010 0x7000 5 $((LOAD | HIT | 14 << 33 | 1 << 37))
		access 10 0x1010 0x7000 4 $((LOAD | HIT | REMOTE_RAM))
		access 10 0x1010 0x7000 3 $((LOAD | HIT | L3 | 15 << 33))
		access 10 0x1010 0x7000 2 $((STORE | MISS | L1))
		access 10 0x1010 0x7000 1 $((LOAD | 1 << 5))
	} | make-perf-data >in.data
	same "$(rows .level mem in.data --by level)" $'remote PMEM\nremote RAM\nL3\nL1 miss\nnull'
}

# by THREAD ADDRESS SOURCE [LATENCY]
by() {
	tid=$1 misc=$((2 | 1 << 14)) access 10 $((0x1000 + $1)) "$2" "${4:-0}" "$3"
}

# Each line has another kind of sharing. The last two have no fight.
fights() {
	local found=$((LOAD | HIT | L3 | MODIFIED)) stored=$((STORE | HIT | L1)) quiet=$((LOAD | HIT | L1 | NO_SNOOP))
	memory_event
	by 11 0x7000 $found 500 && by 11 0x7000 $stored && by 12 0x7008 $found 400 && by 12 0x7008 $stored
	by 11 0x7040 $found 300 && by 12 0x7040 $stored
	by 11 0x7080 $((found | LOCKED)) 90 && by 12 0x7080 $((found | LOCKED)) 90 && by 13 0x70b0 $found 90
	by 11 0x70c0 $found 50 && by 12 0x70c0 $found 50
	by 11 0x7100 $found 20 && by 12 0x7108 $found 20
	by 11 0x7140 $quiet 999 && by 12 0x7140 $quiet 999
	by 11 0x7180 $stored && by 12 0x7188 $quiet 999
}

test_false_sharing_is_told_from_true() {
	fights | make-perf-data >in.data
	same "$(rows '"\(.data_address):\(.sharing):\(.line_total_latency):\(.line_threads)"' mem in.data --by sharing | uniq | xargs)" \
		"0x7000:false:900:2 0x7040:true:300:2 0x7080:mixed:270:3 0x70c0:unknown:100:2 0x7100:false:40:2"
	same "$(rows '"\(.data_offset):\(.addr):\(.loads):\(.stores)"' mem in.data --by sharing --top 1 | xargs)" "0:0xb:1:1 8:0xc:1:1"
}

test_one_address_in_two_processes_is_not_shared() {
	{
		memory_event
		access 10 0x1010 0x7000 0 $((STORE | HIT | L1))
		access 11 0x1010 0x7008 0 $((STORE | HIT | L1))
	} | make-perf-data >in.data
	exits 0 pebt mem in.data --by sharing --format json
	same "$(jq length out)" 0
	said "none of the 2 memory samples shows a fight"
}

test_without_snoops_sharing_is_only_suspected() {
	{
		memory_event
		by 11 0x7000 $((STORE | HIT | L1)) && by 12 0x7008 $((STORE | HIT | L1))
	} | make-perf-data >in.data
	exits 0 pebt mem in.data --by sharing
	said "may have used these lines in turn"
	grep -q false out
}

test_perf_c2c_finds_the_same_lines() {
	needs_program perf
	{
		cpu=0 program=//anon fights
		echo feature 7 4:1 4:1
		echo feature 14 4:1 4:0 8:1 8:1 S:0
	} | make-perf-data >in.data
	perf c2c report -f -i in.data --stdio -d lcl >lines
	same "$(rows '"\(.data_address) \(.line_modified) \(.line_samples)"' mem in.data --by sharing | sort -u)" \
		"$(awk '/Cache Line Table/ { on = 1 } /Distribution Pareto/ { on = 0 } on && $2 ~ /^0x/ { print $2, $6, $9 }' lines | sort)"
}

test_a_public_recording_has_perf_mems_latency_in_anonymous_memory() {
	local recording=$RECORDINGS/perf_data_converter/perf.data.weight_struct
	needs_recordings
	needs_program perf
	same "$(rows 'select(.data_object == "//anon") | .total_latency' mem --by variable "$recording" | xargs)" \
		"$(perf mem report -f -i "$recording" --stdio --sort=dso_daddr,local_weight 2>err | awk '$3 == "anon" { print $4 }' | xargs)"
}

test_a_trace_without_memory_samples_says_what_it_lacks() {
	{
		event
		sample 1 10 0x20
	} | make-perf-data >in.data
	exits 1 pebt mem in.data
	said "no sample has a data address or source"
}

test_code_with_no_symbols_goes_by_its_object() {
	accesses | make-perf-data >in.data
	same "$(pebt mem -q in.data --by function | grep -o '[^ ]*$' | xargs)" "functions where (program) (unmapped)"
}

run_tests
