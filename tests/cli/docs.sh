#!/usr/bin/env bash
# Runs the commands that the manual shows.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"
# shellcheck source=tests/support/fleet.sh
. "$SOURCE_DIR/tests/support/fleet.sh"
# shellcheck source=tests/support/raw_buffers.sh
. "$SOURCE_DIR/tests/support/raw_buffers.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

# The files that the examples speak of.
set_scene() {
	needs_source step
	needs_program perf
	cp "$SOURCE_DIR/tests/programs/optimisable.c" program.c
	sed -i 's/argc > 1 ? 20000000 : 2000/argc * 5000000/' program.c
	"$CC" -O1 -g -o program program.c
	cp "$SOURCE_DIR"/testdata/programs/{words,store}.c .
	build deterministic -o short-test
	pebt record -q -b -F 400 -o run.pebt ./program >/dev/null
	cp run.pebt trace.pebt
	cp run.pebt attachment.pebt
	build_loop
	varied_trace 1 50 && mv 1.pebt host-1.pebt
	varied_trace 2 50 && mv 2.pebt host-2.pebt
	{
		fields=$((USUAL_FIELDS | 1 << 3 | 1 << 14 | 1 << 15)) event
		map_text 1 10 0 loop
		data_address=0x7000 tail="8:30 8:0x68100142" stack back/top return/after
	} | make-perf-data >perf.data
	fixed 200 144=1 176=0x401004 >pebs.bin
}

# works PAGE
works() {
	set_scene
	[[ $1 != */optimising.md ]] || needs_consumer clang-19 perf2bolt create_gcov sqlite3
	[[ $1 != */viewers.md ]] || needs_consumer callgrind_annotate
	[[ $1 != */sharing.md ]] || needs_libsodium
	[[ $1 != */blocks.md ]] || needs_program dot
	[[ $1 != */servers.md ]] || { needs_source perf && needs_libdw; }
	run_example "$1" '*' >output
}

# diff.sh, history.sh and ci_jobs.sh run the recipes of ci.md, and spark.sh those of fleet.md.
for page in README.md $(cd "$SOURCE_DIR" && echo docs/*.md); do
	[[ $page == docs/@(ci|fleet).md ]] || ! example "$page" '*' >/dev/null || run_case "the examples of $page work" works "$page"
done

test_an_example_fails_wherever_one_of_its_commands_does() {
	run_commands $'true && true\nfalse || true'
	exits 139 run_commands $'sh -c "kill -SEGV \\$\\$" && true\ntrue'
	exits 1 run_commands $'false | true\ntrue'
}

test_the_example_in_each_commands_help_works() {
	local command
	needs_source perf
	needs_libsodium
	set_scene
	"$CC" -x c -o server - <<<'int parse(int n) { return n % 3 ? n : 0; } int main(void) { for (int i = 0; i < 99999; i++) parse(i); }'
	pebt record -q --source step -c 499 -o server.pebt ./server
	pebt record -q --exact -o old.pebt ./server
	tee {old,new}-1.pebt new.pebt <old.pebt >/dev/null
	head -c -1 run.pebt >cut.pebt
	for command in $(pebt --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p'); do
		cp server.pebt run.pebt
		[[ $command != mem ]] || pebt import -q perf.data -o run.pebt
		seq 100000 >big-file
		exits "$([[ $command == recover ]] && echo 3 || echo 0)" run_commands "$(pebt "$command" --help | tail -n 1)"
	done
}

test_every_link_leads_somewhere() {
	local page link file
	for page in "$SOURCE_DIR"/{README.md,*/*.md}; do
		for link in $(grep -oP '\]\(\K[^)]+' "$page" || :); do
			file=${link%#*}
			file=${file:+${page%/*}/$file}
			[[ -e ${file:=$page} ]] || fail "$page: $link"
			[[ $link != *'#'* ]] || sed -n 's/^#\+ //p' "$file" | tr -d '`,.' | tr 'A-Z ' 'a-z-' | grep -x -- "${link#*#}" >/dev/null ||
				fail "$page: $link"
		done
	done
}

run_tests
