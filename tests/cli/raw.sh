#!/usr/bin/env bash
# Raw PEBS, LBR and BTS buffers.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/raw_buffers.sh
. "$SOURCE_DIR/tests/support/raw_buffers.sh"

readonly KERNEL=0xffffffff81000010

registers() {
	samples '[.registers[] | "\(.name)=\(.value)"] | join(" ")' | head -n 1
}

stacks() {
	samples '[.branches[] | "\(.from)>\(.to):\(.flags)"] | join(" ")'
}

readonly FIXED_REGISTERS="ax=0x10 bx=0x18 cx=0x20 dx=0x28 si=0x30 di=0x38 bp=0x40 sp=0x48 ip=0x401008 flags=0x246 \
r8=0x50 r9=0x58 r10=0x60 r11=0x68 r12=0x70 r13=0x78 r14=0x80 r15=0x88"

test_format_0_and_the_64_bit_pentium_4_have_registers_only() {
	{ fixed 144 && fixed 144 8=$KERNEL; } >raw
	pebt import -q raw --from pebs --pebs-format 0 -c 5000
	same "$(registers)" "$FIXED_REGISTERS"
	same "$(samples '"\(.ip) \(.exact) \(.privilege) \(.period)"')" $'0x401008 false user 5000\n'"$KERNEL false kernel 5000"
	pebt import -q raw --from pebs --pebs-format p4-64
	same "$(info '"\(.samples) \(.recordings[0].pebs_format)"')" "2 pentium4"
}

pentium4_32() {
	bytes 40 0:4=0x246 4:4=0xc0100000 8:4=1 12:4=2 16:4=3 20:4=4 24:4=5 28:4=6 32:4=7 36:4=8
}

test_the_32_bit_pentium_4_has_ten_words() {
	pentium4_32 >raw
	pebt import -q raw --from pebs --pebs-format p4-32
	same "$(registers)" "ax=0x1 bx=0x2 cx=0x3 dx=0x4 si=0x5 di=0x6 bp=0x7 sp=0x8 ip=0xc0100000 flags=0x246"
}

test_formats_1_to_3_add_memory_the_eventing_ip_and_the_tsc() {
	local format sizes=(0 176 192 200) tail=("0x90=2" "0x98=0x7000" "0xa0=0x13" "0xa8=57" "0xb0=0x401004" "0xb8=0x1200000009" "0xc0=777") results=()
	for format in 1 2 3; do
		fixed "${sizes[format]}" "${tail[@]}" 0x10=0x5a000001 >raw
		pebt import -q raw --from pebs --pebs-format "$format"
		results+=("$(samples '[.event, .counter_mask, .ip, .exact, .data_address, .raw_data_source, .latency, .transaction, .tsc] | join(" ")')")
	done
	same "${results[0]}" "counter1 0x2 0x401008 false 0x7000 0x13 57  "
	same "${results[1]}" "counter1 0x2 0x401004 true 0x7000 0x13 57 0x5a00000012 "
	same "${results[2]}" "counter1 0x2 0x401004 true 0x7000 0x13 57 0x5a00000012 0x309"
}

test_records_of_several_counters() {
	{ fixed 176 0x90=$((1 << 62 | 5)) && fixed 176 0x90=3 && fixed 176; } >raw
	pebt import -q raw --from pebs --pebs-format 1 --counters 0,1
	same "$(samples .event | xargs)" "counter0 several-counters unknown-counter"
	pebt import -q raw --from pebs --pebs-format 1 --counters 0
	same "$(samples .event | xargs)" "counter0 counter0 counter0"
	fixed 200 0x90=$((1 << 32 | 1 << 35 | 4)) >raw
	pebt import -q raw --from pebs --pebs-format 3
	same "$(samples .event | xargs)" "counter2 instructions fixed3"
}

test_an_adaptive_record_with_every_group_is_known_by_its_bytes() {
	every_group $((TOP | 1 << 60 | 4 << 56 | 7)) $((1 << 60 | 3)) >raw
	pebt import -q raw
	same "$(samples '[.ip, .tsc, .retire_latency, .latency, .instruction_latency] | join(" ")')" "0x401004 0x63 9 40 55"
	same "$(registers | cut -d ' ' -f 1-11,18-20,50)" \
		"ax=0x50 bx=0x68 cx=0x58 dx=0x60 si=0x80 di=0x88 bp=0x78 sp=0x70 ip=0x401008 flags=0x202 r8=0x90 r15=0xc8 xmm0.low=0xd0 xmm0.high=0xd8 xmm15.high=0x1c8"
	same "$(stacks)" "0x10>0x20:0x400071 0x30>0x40:0x100032"
	same "$(info '.recordings[0].pebs_groups') $(rows .count branches raw | xargs)" "0x1f00000f 1 1"
}

test_ice_lakes_branches_have_cycles_but_no_type() {
	every_group 7 $((TOP | 3)) >raw
	pebt import -q raw --from pebs --pebs-format 4 --lbr-format 5
	same "$(stacks)" "0x10>0x20:0x72 0x30>0x40:0x31"
	pebt import -q raw
	same "$(stacks)" "0x10>0x20:0x72 0x30>0x40:0x31"
}

test_adaptive_records_may_differ_and_format_6_reads_counters() {
	{
		bytes 32 0=$((32 << 48)) 8=0x401000 16=1
		bytes 88 0=$((88 << 48 | 0x30)) 8=0x402000 16=1 32:4=5 36:4=2 40:4=3 48=100 56=200 64=300 72=1 80=2
	} >raw
	exits 0 pebt import raw --from pebs --pebs-format 6
	said "top-down metrics: 1"
	same "$(samples '[.ip, (.counters // [] | .[] | "\(.event)=\(.value)")] | join(" ")')" \
		$'0x401000\n0x402000 counter0=100 counter2=200 cycles=300'
	exits 1 pebt import raw --from pebs --pebs-format 5
	said "not of PEBS format 5"
}

# access CORE loads|stores SOURCE-WORD: "level TLB-miss locked modified"
access() {
	fixed 176 0x90=1 0x98=0x7000 0xa0="$3" >raw
	pebt import -q raw --from pebs --pebs-format 1 --core "$1" "--$2" 0
	rows '"\(.level) \(.tlb_misses) \(.locked) \(.modified)"' mem --by level
}

test_data_sources_are_decoded_for_the_core() {
	local core kind word expected
	while read -r core kind word expected; do
		same "$core $word: $(access "$core" "$kind" "$word")" "$core $word: $expected"
	done <<-'END'
		nehalem loads 0x36 L3 null null 1
		westmere loads 0x15 L3 1 0 0
		sandy-bridge loads 0x26 L3 0 1 0
		sandy-bridge loads 0 L3 miss 0 0 null
		sandy-bridge loads 0xd remote RAM 0 0 0
		sandy-bridge stores 0x11 L1 1 0 null
		haswell loads 9 remote cache 0 0 1
		haswell stores 0x30 L1 miss null null null
		skylake loads 8 L4 0 0 0
		skylake-server loads 9 remote PMEM 0 0 0
		skylake loads 0xd remote cache 0 0 1
		golden-cove stores 0x13 L2 1 0 0
		sapphire-rapids loads 8 PMEM 0 0 0
		gracemont loads 0x16 L3 0 1 1
		gracemont loads 0x28 L3 1 0 0
		crestmont loads 0x48 L3 1 0 1
		crestmont loads 0x2d remote RAM 0 1 1
		lion-cove loads 0x402 L1 1 0 0
		lion-cove loads 0x811 RAM 0 1 0
		lion-cove loads 0xf L3 miss 0 0 1
		lion-cove loads 4 null 0 0 null
	END
	# A blocked load of Golden Cove, as perf_mem_data_src spells it: L1 hit, no snoop, TLB hit.
	access golden-cove loads 0x41 >/dev/null
	same "$(samples .data_source)" "$(printf 0x%x $((2 | 0xa << 5 | 2 << 19 | 0x1a << 26 | 1 << 33 | 2 << 40)))"
}

test_the_latency_word_is_split_only_on_cores_that_split_it() {
	bytes 64 0=$((64 << 48 | 1)) 8=0x401000 16=1 48=70 >raw
	pebt import -q raw --from pebs --core skylake
	same "$(samples '"\(.latency) \(.instruction_latency)"')" "70 null"
	pebt import -q raw --from pebs --core sapphire-rapids
	same "$(samples '"\(.latency) \(.instruction_latency)"')" "null 70"
}

test_a_perfmon2_buffer_gives_its_format_and_its_count() {
	{ perfmon2 2 176 && fixed 176 && fixed 176 && fixed 176; } >raw
	exits 0 pebt import raw
	said "unused bytes of the buffer: 176"
	same "$(info '"\(.samples) \(.recordings[0].pebs_format)"')" "2 1"
	exits 1 pebt import raw --from perfmon2 --pebs-format 0
	said "its header says PEBS format 1"
	{ perfmon2 2 40 && pentium4_32; } >raw
	exits 3 pebt import raw
	said "the header promises 2 records"
}

# lbr FORMAT DEPTH SIZE OFFSET=VALUE...
lbr() {
	bytes "${@:3}" >raw
	pebt import -q raw --from lbr --lbr-format "$1" --lbr-depth "$2"
	stacks
}

test_every_lbr_format() {
	same "$(lbr 0 2 24 0=0 8=0x8000002080000010 16=0x4000000030)" "0x80000010>0x80000020:0x0 0x30>0x40:0x0"
	same "$(lbr 1 2 40 0=1 8=0x10 16=$KERNEL 24=0x20 32=0x40)" "$KERNEL>0x40:0x0 0x10>0x20:0x0"
	same "$(lbr 2 2 40 0=0 8=0x10 24=0x20)" "0x10>0x20:0x0"
	same "$(lbr 3 2 40 0=0 8=$((TOP | 0x10)) 16=$((KERNEL ^ TOP)) 24=0x20 32=0x40)" "0x10>0x20:0x1 $KERNEL>0x40:0x2"
	same "$(lbr 4 2 40 0=0 8=$((3 << 61 | 0x10)) 16=$((KERNEL & (1 << 61) - 1)) 24=0x20 32=0x40)" "0x10>0x20:0xe $KERNEL>0x40:0x2"
	same "$(lbr 5 1 32 8=0x10 16=0x20 24=$((7 << 61 | 9)))" "0x10>0x20:0x9d"
	same "$(lbr 6 1 24 8=$((TOP | 0x10)) 16=$((9 << 48 | KERNEL & (1 << 48) - 1)))" "0x10>$KERNEL:0x91"
	same "$(lbr 7 1 32 8=0x10 16=0x20 24=$((1 << 62 | 9)))" "0x10>0x20:0x92"
	same "$(lbr architectural 3 72 0=0x10 8=0x30 24=0x20 32=0x40 48=$((5 << 56 | 9)) 56=$((0x11 << 56 | 9)))" \
		"0x10>0x20:0x600002 0x30>0x40:0x300092"
}

test_haswells_second_copy_of_an_abort_is_removed() {
	same "$(lbr 4 2 40 0=1 8=$((1 << 61 | 0x10)) 16=0x10 24=0x20 32=0x20)" "0x10>0x20:0xa"
}

test_bts_buffers_give_exact_blocks() {
	{ bytes 24 0=0x30 8=0x10 16=0x10 && bytes 24 0=0x30 8=0x10 && bytes 24 0=0x30 8=0x10 16=0x10 && bytes 48; } >raw
	pebt import -q raw --from bts
	same "$(samples '.branches[0].mispredicted' | xargs)" "false true false"
	same "$(rows '"\(.start) \(.executions)"' blocks)" "0x10 2"
	bytes 12 0:4=0xc0000030 4:4=0x10 >raw
	pebt import -q raw --from bts32
	same "$(stacks)" "0xc0000030>0x10:0x0"
}

test_both_simple_pebs_dumps() {
	{ libkperf && bytes 88 && libkperf; } >raw
	pebt import -q raw
	same "$(samples '[.cpu, .pid, .tid, .ip, .tsc, .period] | join(" ")' | uniq -c | xargs)" "2 3 10 11 0x401004 0x63 100000"
	same "$(stacks | uniq)" "0x10>0x20:0x400071 0x30>0x40:0x100032"
	bytes 16 0=0x401004 8=$KERNEL >raw
	pebt import -q raw --from kleen
	same "$(samples '"\(.ip) \(.period)"' | xargs)" "0x401004 100003 $KERNEL 100003"
}

test_a_cut_or_inconsistent_buffer_gives_its_whole_records() {
	{ fixed 200 && fixed 200 && fixed 150; } >raw
	exits 3 pebt import raw --from pebs --pebs-format 3
	said "raw: offset 0x190: pebs record 3 is cut short"
	same "$(info .samples || :)" 2
	{ libkperf && libkperf 33; } >raw
	exits 3 pebt import raw
	said "offset 0x328: libkperf record 2 makes no sense"
	{ bytes 32 0=$((32 << 48)) 8=1 && bytes 64 0=$((64 << 48)) 8=1; } >raw
	exits 3 pebt import raw
	said "size is not that of its groups"
}

test_damage_is_not_taken_for_another_format_or_for_unused_space() {
	local sparse=("0=0x246" "8=0x401008")
	{ bytes 200 "${sparse[@]}" && bytes 100 "${sparse[@]}"; } >raw
	exits 3 pebt import raw --from pebs --pebs-format 3
	{ bytes 24 0=0x10 8=0x20 && bytes 48 && bytes 24 0=0x30 8=0x40; } >raw
	exits 3 pebt import raw --from bts
	said "offset 0x18: 48 bytes of zeros lie amid its records"
	{ bytes 24 8=0x10 16=0x20 && bytes 240; } >raw
	exits 0 pebt import raw --from lbr --lbr-format 1 --lbr-depth 1
	same "$(info .samples)" 1
	bytes 24 8=0x10 16=0x20 >>raw
	exits 3 pebt import raw --from lbr --lbr-format 1 --lbr-depth 1
	same "$(info .samples || :)" 2
}

test_a_fixed_counter_has_no_record_before_format_3() {
	fixed 192 0x90=$((1 << 33 | 1)) >raw
	pebt import -q raw --from pebs --pebs-format 2
	same "$(samples .event)" counter0
}

test_a_wrong_choice_is_caught() {
	{ fixed 200 0xb0=0x401004 0xc0=777 && fixed 200 && fixed 200; } >raw
	exits 1 pebt import raw --from pebs --pebs-format 2
	said "they fit --pebs-format 3"
	exits 1 pebt import raw --from pebs
	said "they fit --pebs-format 3"
	exits 1 pebt import raw
	said "for a raw buffer"
	exits 1 pebt import raw --from libkperf
	exits 1 pebt import raw --from perfmon2
	exits 1 pebt import raw --from lbr --lbr-format 3 --lbr-depth 16
	said "TOS is not below the depth"
	bytes 24 8=$((TOP | 0x10)) 16=0x20 >raw
	exits 1 pebt import raw --from lbr --lbr-format 1 --lbr-depth 1
	said "no address in this LBR format"
	exits 2 pebt import raw --from lbr
	exits 2 pebt import raw --from bts --core skylake
	exits 2 pebt import raw --from pebs --loads 0
	exits 2 pebt import raw --from pebs --counters 0,
	[[ ! -e trace.pebt ]]
}

run_tests
