#!/usr/bin/env bash
# The installed programs and library, as their users meet them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

install_here() {
	"${MAKE:-make}" -s -C "$BUILD_DIR" install DESTDIR="$PWD/root" >/dev/null
}

find_library() {
	install_here
	library=$(find "$PWD/root" -name libpebt.so)
	[[ $library ]] || skip "this build has no shared library"
}

test_a_program_builds_against_the_library_with_pkg_config() {
	local flags
	find_library
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
		PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_PATH=$(dirname "$(find "$PWD/root" -name libpebt.pc)") \
		pkg-config --cflags --libs libpebt)
	awk '/^```/ { on = $0 == "```c"; next } on' "$SOURCE_DIR/docs/library.md" >count.c
	# shellcheck disable=SC2086 # It is a list of flags.
	"$CC" -std=c11 -pedantic -Wall -Werror $SANITIZER_CFLAGS -o count count.c "${flags[@]}"
	random-trace 4 100 1 t.pebt >/dev/null
	same "$(LD_LIBRARY_PATH=${library%/*} ./count t.pebt)" "$(info '"\(.samples) samples, \(.branches) branches"' t.pebt)"
}

test_the_library_exports_its_headers_functions_and_no_others() {
	find_library
	same "$(nm -D --defined-only "$library" | awk '$2 == "T" { sub(/@@PEBT_.*/, "()", $3); print $3 }' | sort)" \
		"$(grep -rhoE '^ \* pebt_\w+\(\) -' root --include '*.h' | cut -d ' ' -f 3 | sort)"
}

test_the_headers_give_the_release() {
	install_here
	same "$(echo PEBT_VERSION_MAJOR.PEBT_VERSION_MINOR.PEBT_VERSION_PATCH |
		"$CC" -E -P -I "$(find root -name include)" -imacros pebt/reader.h - | tr -d ' \n')" "$(pebt --version | cut -d ' ' -f 2)"
}

test_the_library_never_prints_or_exits() {
	find_library
	is_empty "$(nm -D --undefined-only "$library" | sed -nE '/\b(_*(v?f?printf|puts|perror|exit|abort)(_chk)?|std(out|err))\b/p')"
}

test_links_run_their_commands() {
	local command
	install_here
	for command in blocks branches dump; do
		"$(find root -name "pebt-$command")" --help | grep "pebt $command"
	done
}

# Builds without the optional libraries must pass these two as well.
test_the_installed_commands_analyse() {
	local golden=$SOURCE_DIR/testdata/golden
	install_here
	PATH=$(dirname "$(find "$PWD/root" -name pebt-dump)"):$PATH
	pebt-merge "$golden/exact.pebt" "$golden/perf-data.pebt" -o both.pebt
	pebt-filter both.pebt --recording 0 -o exact.pebt
	cmp <(pebt-dump exact.pebt | grep -v ^mmap) <(pebt-dump "$golden/exact.pebt" | grep -v ^mmap)
	same "$(pebt-blocks exact.pebt --symbol leaf --format json | jq '.[0].count')" 6
}

test_the_installed_recorder_records() {
	install_here
	[[ $(find root -name pebt-record) ]] || skip "this build does not record"
	needs_source perf
	build_example
	PATH=$(dirname "$(find "$PWD/root" -name pebt-dump)"):$PATH
	pebt-record --source perf -e cpu-clock:u ./example 300000
	same "$(rows .symbol hot --top 1)" collatz_length
	pebt-record selftest --help | grep 'pebt selftest'
	if [[ $(uname -m) == x86_64 && $HAVE_ZYDIS == yes ]] && allows ptrace; then
		pebt-record --exact ./example 10
	fi
}

# Leaves the installed one as ./recorder.
copy_static_recorder() {
	[[ $HAVE_STATIC_RECORDER == yes ]] || skip "this build has no static recorder"
	needs_source perf
	install_here
	cp "$(find root -type f -name pebt-record)" recorder
}

test_the_static_recorder_unwinds_or_refuses_to() {
	needs_x86_64
	copy_static_recorder
	is_empty "$(readelf -lSW recorder | sed -nE '/INTERP|DYNAMIC|\.symtab|\.debug_info/p')"
	build callers -O2 -fomit-frame-pointer -pthread
	if [[ $HAVE_LIBDW == yes ]]; then
		exits 0 ./recorder -e cpu-clock:u -g ./callers library
		said "code that has no unwind table"
		same "$(pebt export -q --to folded -o - | grep ';spin ' | grep -c ';main;.*qsort.*;compare;spin ')" 1
	else
		exits 125 ./recorder -e cpu-clock:u -g touch ran
		said --frame-pointers
		[[ ! -e ran ]]
		./recorder -e cpu-clock:u -g --frame-pointers ./callers
	fi
}

test_the_static_recorder_offers_no_software_branches() {
	copy_static_recorder
	exits 0 ./recorder true
	[[ $(<err) != *"in software"* ]]
	exits 125 ./recorder --exact touch ran
	said "no step source"
	[[ ! -e ran ]]
}

test_each_command_has_a_man_page_with_every_option() {
	local page command
	needs_program groff
	install_here
	for page in "$(dirname "$(find root -name pebt.1)")"/pebt-*.1; do
		command=$(basename "$page" .1)
		groff -man -ww -Tascii -rLL=400n -P-cbou "$page" >text 2>warnings
		is_empty "$(<warnings)"
		diff <(pebt "${command#pebt-}" --help | sed -n '/^Options/,$p' | grep -v '^[A-Z]' | xargs -0 | tr -s ' \n' '\n' | grep .) \
			<(sed -n '/^OPTIONS/,/^SEE ALSO/p' text | grep -v '^[A-Z]' | tr -s ' \n' '\n' | grep .)
		grep -F "${command/-/\\-}" "${page%/*}/pebt.1"
	done
	holds "$(find root -name 'pebt-*.1' | wc -l) >= 15"
}

test_bash_completes_commands_options_and_choices() {
	install_here
	# shellcheck source=tools/completion.bash
	. "$(find root -path '*completions/pebt')"
	completions() {
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_pebt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[*]}"
	}
	same "$(completions pebt m)" "mem mix merge"
	same "$(completions pebt diff --thr)" "--threshold --threads"
	same "$(completions pebt export --to p)" "perf-script perf-data pprof parquet"
	same "$(completions pebt hot -s '')" "events samples"
	same "$(completions pebt hot --by = l)" line
	is_empty "$(completions pebt hot --binary '')"
}

test_file_knows_a_trace() {
	needs_program file
	install_here
	same "$(file -b -m "$(find root -name pebt.magic)" "$SOURCE_DIR/testdata/golden/exact.pebt")" "pebt trace, format 1.0"
}

run_tests
