#!/usr/bin/env bash
# The installed programs and library, as their users meet them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

install_here() {
	"${MAKE:-make}" -s -C "$BUILD_DIR" install DESTDIR="$PWD/root" >/dev/null
	library=$(find "$PWD/root" -name libpebt.so)
}

test_a_program_builds_against_the_library_with_pkg_config() {
	local flags
	install_here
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
	install_here
	same "$(nm -D --defined-only "$library" | awk '$2 == "T" { sub(/@@PEBT_.*/, "()", $3); print $3 }' | sort)" \
		"$(grep -rhoE '^ \* pebt_\w+\(\) -' root --include '*.h' | cut -d ' ' -f 3 | sort)"
}

test_the_library_never_prints_or_exits() {
	install_here
	same "$(nm -D --undefined-only "$library" | grep -Ew '_*(v?f?printf|puts|perror|exit|abort)(_chk)?|std(out|err)')" ""
}

test_links_run_their_commands() {
	local command
	install_here
	for command in blocks branches dump; do
		"$(find root -name "pebt-$command")" --help | grep "pebt $command"
	done
}

run_tests
