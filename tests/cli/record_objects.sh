#!/usr/bin/env bash
# A recording needs nothing but itself.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

build_thin() {
	build library -o library.so -g -shared -fPIC "$@"
	build thin -g "$PWD/library.so"
}

every_view() {
	pebt branches --format json
	pebt blocks --format json
	pebt blocks --annotate churn
	pebt blocks --annotate churn --format dot
	pebt hot --by line
	pebt hot --by instruction
	pebt dump --insns
}

test_every_view_is_the_same_once_the_files_are_gone() {
	needs_source step
	build_thin
	pebt record -q --source step -F 1000 ./thin 500
	agrees_with_objdump library.so trace.pebt
	every_view >before 2>&1
	rm thin library.so
	every_view 2>&1 | cmp - before
	same "$(rows '.object | split("/")[-1]' hot --top 1)" library.so
	same "$(rows .split blocks | sort -u)" code
	[[ $HAVE_LIBDW == no ]] || grep 'library\.c:' before
}

# record SOURCE ARGUMENT...
record() {
	needs_source "$1"
	pebt record -q --source "$1" -e task-clock -F 500 "${@:2}"
}

hottest() {
	rows .symbol hot | grep -xE 'churn|mix' | sort | xargs
}

carries_both_functions() {
	[[ $(info '.objects[] | select(.path | endswith("library.so")).embedded.functions' 2>/dev/null) -ge 2 ]]
}

# record_until_carried SOURCE SCRIPT: runs ./thin until its functions are in the trace, and then the script.
record_until_carried() {
	record "$1" sh -c "until [ -e carried ]; do ./thin 50 || exit; done; $2" &
	trap ': >carried' EXIT
	eventually carries_both_functions
	: >carried
	wait $!
}

keeps_names_when_killed() {
	local recorder
	needs_source "$1"
	build_thin
	pebt record -q --source "$1" -e task-clock -F 500 sh -c 'echo $$ >pid; exec ./thin 600000' &
	recorder=$!
	# shellcheck disable=SC2064 # It is to end this very recorder.
	trap "kill -KILL $recorder \$(<pid) 2>/dev/null || :" EXIT
	eventually carries_both_functions
	kill -KILL "$recorder"
	wait "$recorder" || :
	rm thin library.so
	exits 3 pebt hot
	same "$(hottest || :)" "churn mix"
}

names_a_file_that_is_deleted_while_it_runs() {
	needs_source "$1"
	build_thin
	record_until_carried "$1" "rm thin library.so"
	same "$(hottest)" "churn mix"
}

# Once before its functions are gathered, and once between that and their being written.
survives_a_library_being_overwritten() {
	build_thin
	record "$1" sh -c './thin 400; mv library.so moved.so; : >moved.so'
	same "$(info .complete)" true
	build_thin
	record "$1" sh -c './thin 400; sleep 1.3; : >library.so; sleep 0.5'
	is_empty "$(rows 'select(.object // "" | endswith("library.so")) | .symbol // empty' hot | sed -E '/^(churn|mix)$/d')"
}

tells_apart_two_builds_with_no_build_id() {
	needs_source "$1"
	build_thin -Wl,--build-id=none
	build library -o other.so -O0 -Dmix=stir -shared -fPIC -Wl,--build-id=none
	record_until_carried "$1" "mv other.so library.so; ./thin 300"
	rm library.so
	same "$(rows .symbol hot | grep -xE 'churn|mix|stir' | sort | xargs)" "churn churn mix stir"
}

carries_the_vdso() {
	build_thin
	record "$1" ./thin 400 clock
	holds "$(info '[.objects[] | select(.path == "[vdso]").embedded.code_bytes] | add') > 0"
}

for source in perf step; do
	for check in keeps_names_when_killed names_a_file_that_is_deleted_while_it_runs \
		survives_a_library_being_overwritten tells_apart_two_builds_with_no_build_id carries_the_vdso; do
		run_case "$source ${check//_/ }" "$check" "$source"
	done
done

test_a_jit_map_that_an_earlier_process_left_is_not_used() {
	local age
	needs_x86_64
	build jit
	for age in 0:compiled 3600:null; do
		record perf sh -c "echo \$\$ >pid; exec ./jit map ${age%:*}"
		same "$(rows 'select(.object == "//anon").symbol' hot)" "${age#*:}"
		rm "/tmp/perf-$(<pid).map"
	done
}

test_jit_code_is_named_however_it_is_mapped_and_described() {
	local way
	needs_x86_64
	build jit
	for way in memfd dump; do
		record perf sh -c "echo \$\$ >pid; exec ./jit $way"
		rm -f "/tmp/perf-$(<pid).map" jit-*.dump
		same "$way $(rows .symbol hot --top 1)" "$way compiled"
	done
}

has_jit_samples() {
	[[ $(pebt dump 2>&1 || :) == *sample*//anon* ]]
}

test_jit_code_in_a_container_is_named() {
	local way contained=(unshare -Urpfm sh -c)
	needs_x86_64
	build jit
	"${contained[@]}" 'mount -t tmpfs none /tmp' 2>err || skip "no container can be made: $(<err)"
	for way in map dump; do
		rm -f trace.pebt
		eventually has_jit_samples |
			record perf "${contained[@]}" "exec 3<jit && mount -t tmpfs none /tmp && cd /tmp && exec /dev/fd/3 $way"
		same "$way $(rows .symbol hot --top 1)" "$way compiled"
	done
}

test_unnamed_jit_code_gets_a_hint() {
	needs_x86_64
	build jit
	record perf ./jit unnamed
	exits 0 pebt hot
	said "node --perf-basic-prof"
}

has_vdso_code() {
	[[ $(info '.objects[] | select(.path == "[vdso]").embedded.code_bytes' 2>&1 || :) == [1-9]* ]]
}

test_the_vdso_of_a_32_bit_process_is_carried() {
	needs_x86_64
	{ build thin -m32 "$SOURCE_DIR/tests/programs/library.c" && ./thin 0; } 2>err || skip "no 32-bit program runs here: $(<err)"
	needs_source perf
	pebt record -q --source perf -e cpu-clock:u ./thin 120000 clock &
	eventually has_vdso_code
	kill $!
	wait $! || :
}

test_kernel_symbols_are_carried_where_they_are_readable() {
	local name
	allows kernel || skip "the kernel cannot be sampled by this user"
	record perf dd if=/dev/zero of=/dev/null bs=64k count=200000 status=none
	holds "$(info '.objects[] | select(.path == "[kernel.kallsyms]").embedded.functions') > 0"
	name=$(rows .symbol hot --top 1)
	same "$(awk -v name="$name" '$3 == name { print $3; exit }' /proc/kallsyms)" "$name"
}

test_the_examples_trace_is_small() {
	build_example
	record step ./example >/dev/null
	holds "$(wc -c <trace.pebt) < 200000"
}

run_tests
