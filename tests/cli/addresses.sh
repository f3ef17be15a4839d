#!/usr/bin/env bash
# From run-time addresses to objects, link addresses and symbols.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly BASE=0x555500000000

# call_at TIME PID BASE: a sample with a branch from main+2 to callee in ./program.
call_at() {
	local to=$(($3 + $(address_of program callee)))
	sample "$1" "$2" "$to" "$(($3 + $(address_of program main) + 2))/$to"
}

named_rows() {
	rows '"\(.count) \(.from_symbol)+\(.from_offset) \(.to_symbol)+\(.to_offset) \(.to_addr)"' branches "$@"
}

places() {
	samples '"\(.object) \(.offset)"' "$@"
}

resolves_when_linked_by() {
	local base=$BASE
	[[ $2 == -pie ]] || base=0
	build two_functions -o program -fPIE -fuse-ld="$1" "$2" -Wl,--build-id || skip "$1 cannot link here"
	{
		event
		map_text 1 10 "$base" program
		call_at 2 10 "$base"
	} | make-perf-data >in.data
	same "$(named_rows in.data)" "1 main+2 callee+0 $(address_of program callee)"
}

for linker in bfd lld; do
	for kind in -pie -no-pie; do
		run_case "a program linked by $linker with $kind resolves" resolves_when_linked_by "$linker" "$kind"
	done
done

test_two_processes_at_different_bases_add_up() {
	build two_functions -o program -fPIE -pie -Wl,--build-id
	{
		event
		map_text 1 10 "$BASE" program
		map_text 2 11 0x7000000 program
		call_at 3 10 "$BASE"
		call_at 4 11 0x7000000
		call_at 5 10 "$BASE"
	} | make-perf-data >in.data
	same "$(named_rows in.data)" "3 main+2 callee+0 $(address_of program callee)"
	same "$(samples .ip in.data | sort -u | wc -l)" 2
}

test_each_sample_resolves_against_the_mappings_of_its_moment() {
	{
		event
		mmap 1 10 0x1000 0x2000 0 /parent
		fork 2 11 10
		sample 3 11 0x1004
		mmap 4 10 0x1000 0x1000 0x5000 /remapped
		sample 5 10 0x1004
		sample 6 10 0x2004
		sample 7 11 0x1004
		exec_of 8 11 new
		sample 9 11 0x1004
		mmap 10 11 0x1000 0x1000 0 /new
		sample 11 11 0x1004
		exit_of 12 11
		fork 13 11 10
		sample 14 11 0x1004
	} | make-perf-data >in.data
	same "$(places in.data)" "/parent 0x4
/remapped 0x5004
/parent 0x1004
/parent 0x4
null null
/new 0x4
/remapped 0x5004"
}

test_a_late_sample_finds_a_mapping_that_is_gone() {
	local time
	{
		event
		mmap 1 10 0x1000 0x1000 0 /first
		mmap 10 10 0x1000 0x1000 0 /second
		for time in {11..40}; do
			sample "$time" 10 0x1004
			round
		done
		sample 5 10 0x1004
	} | make-perf-data >in.data
	same "$(places in.data | uniq | head -n 2)" $'/second 0x4\n/first 0x4'
}

test_the_kernels_slide_is_removed() {
	local slide=0x2a000000 text
	needs_x86_64
	build two_functions -o program -nostdlib -static -Wl,--build-id,-e,main,-Ttext=0xffffffff81000000 \
		-Wl,--defsym,_text=0xffffffff81000000
	text=$((0xffffffff81000000 + slide))
	{
		event
		kernel_mmap "$text" 0x1000000 "$text" '[kernel.kallsyms]_text'
		misc=1 call_at 1 10 "$slide"
		echo feature 2 "$(misc=1 build_id_entry '[kernel.kallsyms]' "$(build_id_of program)")"
	} | make-perf-data >in.data
	same "$(named_rows in.data --binary program)" "1 main+2 callee+0 $(address_of program callee)"
}

test_text_moved_to_huge_pages_is_attributed_to_its_file() {
	{
		event
		mmap 1 10 0x100000 0x600000 0x1000 /big
		mmap 2 10 0x200000 0x400000 0x200000 //anon
		sample 3 10 0x200010 0x200020/0x100010
		mmap 4 11 0x100000 0x100000 0x1000 /big
		mmap 5 11 0x200000 0x400000 0 /anon_hugepage
		mmap 6 11 0x600000 0x100000 0x501000 /big
		sample 7 11 0x200010 0x200020/0x100010
		mmap 8 11 0x800000 0x200000 0x800000 //anon
		sample 9 11 0x800010
	} | make-perf-data >in.data
	same "$(places in.data)" $'/big 0x101010\n/big 0x101010\n//anon null'
	pebt import -q in.data
	exits 0 pebt branches
	said "huge pages"
	same "$(rows '"\(.count) \(.from_addr) \(.from_addr_kind)"' branches)" "2 0x101020 offset"
}

test_cpp_names_are_demangled() {
	[[ $HAVE_DEMANGLER == yes ]] || skip "this build has no demangler"
	build two_functions -o program -fPIE -pie -Wl,--build-id
	{
		event
		map_text 1 10 "$BASE" program
		call_at 2 10 "$BASE"
	} | make-perf-data >in.data
	objcopy --redefine-sym callee=_ZN5shape4areaEi program
	same "$(rows .to_symbol branches in.data)" "shape::area(int)"
}

run_tests
