#!/usr/bin/env bash
# What recording does alike from every source.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# The perf source needs an event that machines with no PMU have too.
record() {
	pebt record -q --source "$SOURCE" -e task-clock "$@"
}

follows_children_through_exec() {
	build_example
	cp example other
	record sh -c './example 1000000 & ./other 1000000; wait' >/dev/null
	same "$(samples 'select(.object == "'"$PWD"'/\(.comm)") | .comm' | sort -u | xargs)" "example other"
	same "$(info '.recordings[0].command')" "sh -c './example 1000000 & ./other 1000000; wait'"
}

passes_on_status_and_streams() {
	exits 7 record sh -c 'cat; echo to-stderr >&2; exit 7' <<<to-stdout
	same "$(<out) $(<err)" "to-stdout to-stderr"
	exits 139 record sh -c 'ulimit -c 0; kill -SEGV $$'
	same "$(info .complete)" true
}

keeps_the_commands_output_out_of_a_piped_trace() {
	exits 0 record -o - echo hello
	same "$(<err) $(info .complete out)" "hello true"
}

finishes_the_trace_when_told_to_stop() {
	local recorder status=0
	pebt record -q --source "$SOURCE" -e task-clock sh -c ': >started; while :; do :; done' &
	recorder=$!
	until [[ -e started ]]; do sleep 0.01; done
	kill -TERM "$recorder"
	wait "$recorder" || status=$?
	same "$status $(info .complete)" "143 true"
}

finishes_the_trace_even_if_the_command_goes_on() {
	local recorder
	pebt record -q --source "$SOURCE" -e task-clock sh -c 'trap "" TERM; : >started; until [ -e end ]; do sleep 0.1; done' &
	recorder=$!
	until [[ -e started ]]; do sleep 0.01; done
	kill -TERM "$recorder"
	timeout 20 sh -c 'until pebt info -q >/dev/null 2>&1; do sleep 0.1; done'
	: >end
	wait "$recorder"
}

goes_on_after_a_hangup_under_nohup() {
	# shellcheck disable=SC2016 # It is the inner shell's parent that is meant.
	nohup pebt record -q --source "$SOURCE" -e task-clock sh -c 'kill -HUP $PPID; sleep 0.3; exec cat /dev/null'
	pebt dump | grep -w cat
}

with_source() {
	SOURCE=$1
	needs_source "$SOURCE"
	"$2"
}

for source in perf step; do
	for check in follows_children_through_exec passes_on_status_and_streams \
		keeps_the_commands_output_out_of_a_piped_trace finishes_the_trace_when_told_to_stop \
		finishes_the_trace_even_if_the_command_goes_on goes_on_after_a_hangup_under_nohup; do
		run_case "$source ${check//_/ }" with_source "$source" "$check"
	done
done

test_auto_says_in_one_line_which_source_and_why() {
	needs_source auto
	exits 0 pebt record true
	same "$(grep -cE "^pebt: source $(info '.recordings[0].source').*: ." err)" 1
}

test_a_machine_with_no_pmu_is_told_what_is_used_instead() {
	needs_source step
	needs_source perf
	! compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null || skip "this machine has a PMU"
	exits 0 pebt record true
	said "source step (software-made branches"
	said "no PMU"
}

test_a_device_that_is_not_there_or_is_no_recorder_is_named() {
	needs_source auto
	exits 125 pebt record --device absent touch ran
	said "absent: cannot open (it needs its kernel module to be loaded)"
	: >plain
	exits 125 pebt record --device plain touch ran
	said "plain is neither pebt's device nor a simple-pebs driver's"
	[[ ! -e ran ]]
}

test_an_earlier_trace_is_kept() {
	needs_source auto
	echo earlier >trace.pebt
	exits 125 pebt record no-such-command
	said "no-such-command: command not found"
	exits 0 pebt record true
	same "$(<trace.pebt.old)" earlier
}

test_a_wrong_request_fails_before_the_command_runs() {
	needs_source auto
	exits 2 pebt record -e cycels touch ran
	said "no event 'cycels'"
	exits 2 pebt record -c 1000 -F 100 touch ran
	exits 2 pebt record --count -g touch ran
	said "--count does not go with --call-graph"
	exits 2 pebt record -j calls touch ran
	exits 2 pebt record --duration soon touch ran
	exits 125 pebt record -e cpu-clock:p touch ran
	said "cannot do PEBS"
	exits 125 pebt record --source perf -e cpu-clock -c 1000 touch ran
	exits 125 pebt record -C 4000 touch ran
	said "CPU 4000 is not online"
	exits 125 pebt record -o missing/t.pebt touch ran
	[[ ! -e ran ]]
}

run_tests
