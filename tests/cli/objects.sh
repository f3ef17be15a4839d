#!/usr/bin/env bash
# Finding the right files, and the functions in them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

record_callee() {
	build two_functions -o program -g -no-pie -Wl,--build-id "$@"
	CALLEE=$(address_of program callee)
	record_in program "$CALLEE" $((CALLEE + 7))
}

functions() {
	rows '"\(.symbol) \(.samples)"' hot in.data "$@" | xargs
}

test_a_short_build_id_matches_its_padded_form() {
	build two_functions -o program -no-pie -Wl,--build-id=0x0102030405060708
	build_id=0102030405060708000000000000000000000000 record_in program "$(address_of program callee)"
	same "$(functions)" "callee 1"
}

test_code_and_symbols_may_come_from_two_files() {
	local id
	needs_zydis
	record_callee
	id=$(build_id_of program)
	objcopy --only-keep-debug program hidden
	strip program
	same "$(functions)" "null 2"
	same "$(functions --binary hidden)" "callee 2"
	mkdir -p "root/usr/lib/debug/.build-id/${id::2}"
	cp hidden "root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug"
	same "$(functions --sysroot root)" "callee 2"
	objcopy --add-gnu-debuglink hidden program
	same "$(rows '"\(.symbol) \(.instruction != null)"' hot --by instruction in.data | uniq)" "callee true"
}

test_a_debug_file_alone_names_the_functions() {
	local way strip
	for way in -fuse-ld=bfd -Wl,-z,noseparate-code -Wl,-z,max-page-size=0x200000 -static -fuse-ld=gold -fuse-ld=lld; do
		for strip in "objcopy --only-keep-debug program hidden" "eu-strip -f hidden program"; do
			command -v "${strip%% *}" || continue
			"$CC" "$way" -x c - <<<'int main(void) { }' || continue
			record_callee "$way"
			$strip
			rm program
			same "$way $(functions --binary hidden)" "$way callee 2"
		done
	done
}

test_a_different_binary_at_the_recorded_path_is_not_used() {
	record_callee
	build two_functions -o program -O0 -no-pie -Wl,--build-id
	exits 0 pebt hot in.data
	said "program is not used: its build-id is not the recorded one"
	same "$(functions)" "null 2"
}

test_without_a_build_id_the_branches_must_fit_the_code() {
	local call
	needs_zydis
	build two_functions -o program -no-pie -Wl,--build-id=none
	call=$(objdump -d program | awk '/call.*<callee>/ { print "0x" substr($1, 1, length($1) - 1) }')
	{
		event
		map_text 1 10 0 program
		sample 2 10 "$call" "$call/$(address_of program callee)"
	} | make-perf-data >in.data
	exits 0 pebt hot in.data
	said "used unverified"
	build two_functions -o program -O0 -no-pie -Wl,--build-id=none
	exits 0 pebt hot in.data
	said "the recorded branches do not fit its code"
}

test_a_name_alone_is_no_proof_for_a_recording_from_another_host() {
	build two_functions -o program -no-pie -Wl,--build-id=none
	{
		event
		map_text 1 10 0 program
		sample 2 10 "$(address_of program callee)"
		echo feature 3 S:another-host
	} | make-perf-data >in.data
	exits 0 pebt import in.data
	said "from another host"
	same "$(functions) $(info .embedded.functions)" "null 1 0"
	same "$(functions --binary program)" "callee 1"
}

test_a_stripped_binarys_functions_are_bounded_by_its_unwind_table() {
	local linking main
	for linking in -no-pie -static; do
		record_callee "$linking"
		main=$(address_of program main)
		record_in program $((CALLEE + 1)) $((CALLEE + 7)) $((main + 2))
		strip program
		same "$(rows '"\(.addr) \(.samples)"' hot in.data | xargs)" "$CALLEE 2 $main 1"
	done
}

test_with_no_unwind_table_functions_are_bounded_by_the_samples() {
	needs_zydis
	record_callee -fno-asynchronous-unwind-tables
	strip program
	pebt import -q in.data
	same "$(rows '"\(.addr) \(.samples)"' hot)" "$CALLEE 2"
	same "$(info .embedded.functions)" 1
}

test_plt_entries_are_named() {
	local way stub
	needs_x86_64
	for way in -fuse-ld=bfd -Wl,-z,now,-z,ibtplt -fuse-ld=lld; do
		build known_flow -no-pie -Wl,--build-id "$way" || continue
		stub=$(objdump -d known_flow | awk '/call.*strtoul.*@plt/ { print "0x" $(NF - 1) }')
		record_in known_flow $((stub + 1))
		same "$(functions | sed 's/^__isoc23_//')" "strtoul@plt 1"
	done
}

test_the_short_plt_entries_of_a_static_program_stay_apart() {
	local stubs
	needs_x86_64
	build two_functions -o program -static -fuse-ld=bfd -Wl,--build-id
	mapfile -t stubs < <(objdump -d -j .plt program | awk '/jmp +\*/ { print "0x" substr($1, 1, length($1) - 1) }')
	record_in program "${stubs[@]}"
	same "$(rows 'select(.symbol // "" | endswith("@plt")) | .samples' hot in.data | uniq -c | xargs)" "${#stubs[@]} 1"
}

test_plt_entries_are_demangled() {
	needs_x86_64
	needs_demangler
	build thin -shared -fPIC -Dchurn=_Z5churnj -Wl,--build-id
	record_in thin "0x$(objdump -d thin | awk '/<_Z5churnj@plt>:/ { print $1 }')"
	same "$(rows .symbol hot in.data)" "churn(unsigned int)@plt"
}

test_minidebuginfo_names_a_stripped_file() {
	[[ $HAVE_LIBLZMA == yes ]] || skip "this build has no liblzma"
	needs_program xz
	record_callee
	objcopy --only-keep-debug program mini
	xz mini
	strip program
	objcopy --add-section .gnu_debugdata=mini.xz program
	same "$(functions)" "callee 2"
}

test_a_file_that_was_rebuilt_is_found_in_perfs_cache() {
	needs_program perf
	record_callee
	perf --buildid-dir "$CASE_DIR/perf-cache" buildid-cache --add program
	build two_functions -o program -O0 -no-pie -Wl,--build-id
	same "$(functions)" "callee 2"
}

# both_vdsos BUILD_ID_ENTRY...: the build-ids that a 32-bit and a 64-bit process's vdsos get.
both_vdsos() {
	local pid
	{
		event
		mmap 1 10 0xf7f00000 4096 0 '[vdso]'
		mmap 1 11 0x7ffff7f00000 4096 0 '[vdso]'
		sample 2 10 0xf7f00010
		sample 3 11 0x7ffff7f00010
		echo feature 2 "$@"
		echo feature 6 S:x86_64
	} | make-perf-data >in.data
	for pid in 10 11; do pebt filter -q in.data --pid "$pid" -o - | info '.objects[].build_id[:4]' -; done | xargs
}

test_a_32_bit_process_has_a_vdso_of_its_own() {
	same "$(both_vdsos "$(build_id_entry '[vdso]' 6464)" "$(build_id_entry '[vdso32]' 3232)")" "3232 6464"
	same "$(both_vdsos "$(build_id_entry '[vdsox32]' 3232)")" "3232 null"
	same "$(both_vdsos "$(build_id_entry '[vdso]' 6464)")" "null 6464"
}

test_debuginfod_is_asked_only_once_it_is_set_up() {
	local served
	[[ $HAVE_DEBUGINFOD == yes && -z $SANITIZER_CFLAGS ]] || skip "this build has no debuginfod, or would be blamed for its client's leaks"
	needs_libdw
	record_callee
	served=server/buildid/$(build_id_of program)
	mkdir -p "$served"
	objcopy --only-keep-debug program "$served/debuginfo"
	strip program
	export DEBUGINFOD_CACHE_PATH=$PWD/cache
	same "$(functions)" "null 2"
	export DEBUGINFOD_URLS=file://$PWD/server
	same "$(rows '"\(.symbol) \(.line)"' hot in.data)" "callee 5"
	mv program "$served/executable"
	same "$(functions)" "callee 2"
}

test_a_symbol_with_no_size_or_type_runs_to_the_next() {
	needs_x86_64
	printf '%s\n' '.globl first' 'first: nop; nop; ret' 'second: nop; nop; ret' | "$CC" -shared -nostdlib -Wl,--build-id -x assembler -o bare -
	record_in bare $(($(address_of bare first) + 2)) $(($(address_of bare second) + 1)) "$(address_of bare second)"
	same "$(functions)" "second 2 first 1"
}

# jit_samples [TIME]
jit_samples() {
	{
		event
		mmap "${1:-1}" 10 0x7000 0x1000 0x7000 //anon
		mmap 1 11 0x7000 0x1000 0x7000 //anon
		sample 2 10 0x7010
		sample 2 10 0x7110
		sample 2 11 0x7010
	} | make-perf-data >in.data
	mkdir -p root/tmp
}

test_each_process_has_its_own_jit_names() {
	jit_samples
	printf '7000 200 stale\n7000 80 first(int, int)\n0x7100 0x20 second\n' >root/tmp/perf-10.map
	printf '7000 80 other\n' >root/tmp/perf-11.map
	pebt import -q --sysroot root in.data
	rm -r root
	same "$(rows .symbol hot | sort)" $'[one of] first(int, int) | stale\n[one of] second | stale\nother'
}

test_a_function_that_was_compiled_twice_is_one_row() {
	jit_samples
	printf '7000 80 JS:~parse a.js:1\n7100 20 JS:*parse a.js:1\n' >root/tmp/perf-10.map
	same "$(rows '"\(.symbol) \(.samples)"' hot in.data --sysroot root --pid 10)" "JS:parse a.js:1 2"
}

test_jit_names_belong_to_their_own_trace() {
	local name time=0
	for name in earlier later; do
		jit_samples $((time++))
		echo "7000 80 $name" >root/tmp/perf-11.map
		pebt import -q --sysroot root in.data -o "$name.pebt"
	done
	pebt embed -q --sysroot root earlier.pebt -o copy.pebt
	same "$(rows '.symbol // empty' hot copy.pebt later.pebt | xargs)" "earlier later"
}

# No process has so high a pid, so nothing else writes this map.
test_a_jit_map_from_before_or_after_its_process_is_not_used() {
	local pid=$((5000000 + BASHPID)) when
	# shellcheck disable=SC2064 # The name is a local's.
	trap "rm -f /tmp/perf-$pid.map" EXIT
	echo '7000 80 compiled' >"/tmp/perf-$pid.map"
	{ event && mmap 1 "$pid" 0x7000 0x1000 0x7000 //anon && sample 2 "$pid" 0x7010; } | make-perf-data >in.data
	touch -d '2020-01-02 12:00:00' in.data
	touch -d '2020-01-02 11:59:59' "/tmp/perf-$pid.map"
	same "$(rows .symbol hot in.data)" compiled
	for when in before:01 after:03; do
		touch -d "2020-01-${when#*:} 12:00:00" "/tmp/perf-$pid.map"
		exits 0 pebt import in.data
		said "it was written ${when%:*} process $pid ran"
		same "$(rows .symbol hot) $(rows .symbol hot in.data) $(rows .symbol hot in.data --sysroot /)" "null null compiled"
	done
}

test_a_file_with_no_build_id_that_is_newer_than_the_recording_is_not_used() {
	record_callee -Wl,--build-id=none
	same "$(rows .symbol hot in.data)" callee
	touch -d '1 hour ago' in.data
	exits 0 pebt hot in.data
	said "it is newer than the recording"
	same "$(rows .symbol hot in.data) $(rows .symbol hot in.data --binary program)" "null callee"
}

test_a_jit_map_may_be_saved_any_way_and_a_bad_line_is_named() {
	jit_samples
	printf '\xef\xbb\xbf7000\t80  first \r\n\r\nnonsense\r\n7100 20 second' >root/tmp/perf-10.map
	exits 0 pebt hot in.data --sysroot root
	said "perf-10.map: line 3 is skipped"
	same "$(rows .symbol hot in.data --sysroot root | sort | xargs)" "first null second"
}

run_tests
