#!/usr/bin/env bash
# What every command does alike: help, mistakes, files and exit statuses.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

make_input() {
	{
		event
		sample 1 10 0x20 0x30/0x20
	} | make-perf-data >in.data
}

test_every_command_has_help_with_an_example() {
	local command commands
	commands=$(pebt --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
	holds "$(wc -w <<<"$commands") >= 4"
	for command in $commands; do
		exits 0 pebt "$command" --help
		grep -A 1 ^Example out | grep "pebt $command"
		exits 2 pebt "$command" --no-such-option
		said "--no-such-option"
	done
}

test_help_groups_the_commands_by_aim() {
	same "$(pebt --help | awk '/:$/ { aim = $0 } $1 == "summary" || $1 == "diff" { print aim }')" "See where the time goes:
Catch regressions:"
}

test_wrong_usage_names_the_mistake() {
	exits 2 pebt
	exits 2 pebt brunches
	said "no command 'brunches'"
	exits 2 pebt branches --top ten
	said "--top takes a number"
	exits 2 pebt branches --top -1
	exits 2 pebt branches --format xml
	said "text|csv|json"
	exits 2 pebt branches --sort
	said "--sort needs a value"
	exits 2 pebt import
}

test_a_file_that_is_no_trace_is_named_for_what_it_is() {
	: >empty
	echo "some text" >text
	echo "some text" | gzip >packed
	exits 1 pebt info empty
	said "empty: the file is empty"
	exits 1 pebt dump text
	said "text: not a pebt trace"
	exits 1 pebt branches packed
	said "zcat"
	exits 1 pebt info .
	said "is a directory"
	exits 1 pebt info
	said "trace.pebt: cannot open: No such file"
}

test_an_output_is_complete_or_absent_and_never_the_input() {
	make_input
	cp in.data copy
	ln in.data link
	exits 1 pebt import in.data -o link
	said "would replace the input"
	cmp in.data copy
	head -c 60 in.data >cut.data
	exits 1 pebt import cut.data -o copy
	cmp in.data copy
	same "$(echo ./* ./.[!.]*)" "./copy ./cut.data ./err ./in.data ./link ./out ./.[!.]*"
}

test_a_failed_write_is_a_failure() {
	make_input
	[[ -w /dev/full ]] || skip "there is no /dev/full"
	exits 1 pebt import in.data -o /dev/full
	said "No space left"
	exits 1 sh -c 'pebt dump in.data >/dev/full'
	said "standard output: cannot write"
	exits 1 pebt import in.data -o missing/t.pebt
	said missing/t.pebt
}

test_quiet_silences_notes_only() {
	make_input
	exits 0 pebt import in.data --quiet
	[[ ! -s err && ! -s out ]]
	exits 1 pebt info -q absent
	said absent
}

test_a_binary_that_cannot_be_read_is_not_passed_over() {
	make_input
	exits 1 pebt branches in.data --binary absent
	said "absent: cannot open"
	exits 1 pebt branches in.data --sysroot absent
}

run_tests
