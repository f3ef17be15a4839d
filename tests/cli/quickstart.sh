#!/usr/bin/env bash
# What ./quickstart prints. It builds a stand-in for the project, whose "compiler" copies this build's pebt.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# stand_in RECIPE: with every package installed, so that apt is never run.
stand_in() {
	needs_program autoreconf
	mkdir -p bin testdata/programs
	cp "$SOURCE_DIR/quickstart" .
	cp "$SOURCE_DIR/testdata/programs/example.c" testdata/programs
	echo 'AC_INIT([stand-in], [1]) AC_CONFIG_FILES([Makefile]) AC_OUTPUT' >configure.ac
	printf 'all:\n\techo a line of the build; echo a warning >&2; %s\n' "$1" >Makefile.in
	printf '#!/bin/sh\nprintf "install ok installed"\n' >bin/dpkg-query
	printf '#!/bin/sh\nexit 1\n' >bin/apt-get
	chmod +x bin/*
	export PATH=$PWD/bin:$PATH MAKEFLAGS=
}

test_it_shows_the_example_and_keeps_the_build_in_a_log() {
	needs_source step
	stand_in "ln -s '$BUILD_DIR/pebt' pebt"
	exits 0 ./quickstart
	holds "$(cat out err | wc -l) <= 14"
	grep collatz_length out
	grep -F build/quickstart.log out
	same "$(cat out err | grep -c 'a warning\|a line of\|config.status' || :)" 0
	same "$(grep -c 'a warning\|a line of\|config.status: creating' build/quickstart.log)" 3
}

test_a_build_that_fails_shows_why_and_stops() {
	stand_in "seq 1000; echo no such header >&2; false"
	exits 1 ./quickstart
	said "no such header"
	said build/quickstart.log
	holds "$(wc -l <err) < 40"
	same "$(tail -n 1 out | cut -d ' ' -f 2)" Building
}

run_tests
