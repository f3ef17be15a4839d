#!/usr/bin/env bash
# `pebt selftest`, with what this machine has. The guest tries it on a module that gives wrong data.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# result SOURCE CHECK: what the table in the file out says of it.
result() {
	sed -nE "s/^$1 +(\S+ +)?$2 +(ok|not available|WRONG) .*/\2/p" out | sort -u
}

test_each_usable_source_passes_and_leaves_nothing_behind() {
	needs_x86_64
	needs_source perf
	mkdir scratch
	TMPDIR=$PWD/scratch exits 0 pebt selftest
	same "$(result perf 'timer samples') $(result perf 'page faults')" "ok ok"
	is_empty "$(ls scratch)$(<err)"
	if pebt record -q --source step -o /dev/null true; then
		same "$(result step 'software-made branches')" ok
	fi
}

test_missing_hardware_is_not_available_and_has_no_stand_in() {
	needs_x86_64
	needs_source perf
	needs_no_pmu
	exits 0 pebt selftest
	for check in 'cycle samples' 'LBR stacks' 'precise IPs' stores loads; do
		same "$(result perf "$check")" "not available"
	done
	grep 'no PMU that counts cycles' out
	grep -E '^[0-9]+ ok, [0-9]+ not available, 0 wrong$' out
}

test_the_recorder_has_it_too_and_can_still_record_a_program_of_that_name() {
	needs_source perf
	exits 0 pebt-record selftest
	grep ' 0 wrong' out
	printf '#!/bin/sh\necho the program\n' >selftest
	chmod +x selftest
	PATH=$PWD:$PATH exits 0 pebt-record -- selftest
	same "$(<out)" "the program"
}

test_it_says_where_it_cannot_write() {
	TMPDIR=$PWD/missing exits 1 pebt selftest
	said "missing: cannot make a folder"
	exits 2 pebt selftest extra
}

run_tests
