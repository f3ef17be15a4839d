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
	same "$(info '.recordings[0] | "\(.ending) \(.ending_code)"')" "exit 7"
	exits 139 record sh -c 'ulimit -c 0; kill -SEGV $$'
	same "$(info '"\(.complete) \(.recordings[0] | "\(.ending) \(.ending_code)")"')" "true signal 11"
}

keeps_the_commands_output_out_of_a_piped_trace() {
	exits 0 record -o - echo hello
	same "$(<err) $(info .complete out)" "hello true"
}

finishes_the_trace_when_told_to_stop() {
	local recorder status=0
	pebt record -q --source "$SOURCE" -e task-clock sh -c ': >started; while :; do :; done' &
	recorder=$!
	eventually test -e started
	kill -TERM "$recorder"
	wait "$recorder" || status=$?
	same "$status $(info '"\(.complete) \(.recordings[0].ending)"')" "143 true interrupt"
}

finishes_the_trace_even_if_the_command_goes_on() {
	local recorder
	pebt record -q --source "$SOURCE" -e task-clock sh -c 'trap "" TERM; : >started; until [ -e end ]; do sleep 0.1; done' &
	recorder=$!
	eventually test -e started
	kill -TERM "$recorder"
	eventually pebt verify -q
	: >end
	wait "$recorder"
}

goes_on_after_a_hangup_under_nohup() {
	# shellcheck disable=SC2016 # It is the inner shell's parent that is meant.
	nohup pebt record -q --source "$SOURCE" -e task-clock sh -c 'kill -HUP $PPID; sleep 0.3; exec cat /dev/null'
	pebt dump | grep -w cat
}

# The command sends the signals, and counts them. Real-time ones queue, so two never become one.
gives_each_signal_to_the_command_once() {
	local whom
	build signals
	for whom in group parent; do
		exits 0 setsid -w pebt record -q --source "$SOURCE" ./signals "$whom"
		same "$whom $(<out) $(info '.recordings[0].ending')" "$whom 20 exit"
	done
}

# The shell is the leader of a group, and the command sends SIGINT to that as a terminal would.
stops_a_shell_loop_at_an_interrupt() {
	needs_program env
	setsid -w env --default-signal=INT bash -c \
		"for round in 1 2; do pebt record -q --source $SOURCE sh -c 'kill -INT 0; exec sleep 100'; : >went-on; done" || :
	[[ ! -e went-on ]]
	pebt verify -q
}

with_source() {
	SOURCE=$1
	needs_source "$SOURCE"
	"$2"
}

for source in perf step; do
	for check in follows_children_through_exec passes_on_status_and_streams \
		keeps_the_commands_output_out_of_a_piped_trace finishes_the_trace_when_told_to_stop \
		finishes_the_trace_even_if_the_command_goes_on goes_on_after_a_hangup_under_nohup \
		gives_each_signal_to_the_command_once stops_a_shell_loop_at_an_interrupt; do
		run_case "$source ${check//_/ }" with_source "$source" "$check"
	done
done

test_auto_says_in_one_line_which_source_and_why() {
	needs_source auto
	exits 0 pebt record true
	same "$(grep -cE "^pebt: source $(info '.recordings[0].source').*: ." err)" 1
}

test_with_no_pmu_the_default_only_watches_and_says_how_to_get_branches() {
	local command
	needs_source perf
	needs_no_pmu
	build split -pthread
	exits 0 pebt record sh -c 'grep TracerPid /proc/self/status; ./split 300'
	same "$(xargs <out)" "TracerPid: 0"
	said "sampling cpu-clock"
	said "; -b gives branches"
	for command in branches blocks "export --to bolt" "export --to llvm"; do
		# shellcheck disable=SC2086 # It is several words.
		exits 1 pebt $command
		said "pebt record -b"
	done
	for command in autofdo perf-script perf-data; do
		exits 0 pebt export --to "$command"
		said "pebt record -b"
	done
}

test_with_no_pmu_branches_are_made_in_software_when_asked_for() {
	needs_source step
	needs_no_pmu
	exits 0 pebt record -b true
	said "source step (software-made branches"
}

test_where_perf_events_are_forbidden_it_says_why_and_what_to_do() {
	needs_source perf
	needs_x86_64
	build confined -pthread
	exits 125 ./confined no-perf-events pebt record touch ran
	said "perf_event_open is not allowed"
	said "; -b gives branches"
	[[ ! -e ran && ! -e trace.pebt ]]
	needs_source step
	exits 0 ./confined no-perf-events pebt record -b touch ran
}

test_a_recording_is_for_its_owner_alone() {
	needs_source auto
	umask 0
	pebt record -q true
	pebt record -q -o - true >piped.pebt
	same "$(stat -c %a trace.pebt piped.pebt | xargs)" "600 600"
}

test_it_replaces_nothing_but_a_trace_that_the_command_does_not_use() {
	needs_source auto
	cp "$(type -P true)" program
	exits 125 pebt record -o program ./program
	said "program: the command uses it"
	PATH=$PWD:$PATH exits 125 pebt record -o program program
	echo precious >notes
	exits 125 pebt record -o notes true
	said "notes: it is no trace"
	pebt record -q true
	exits 125 pebt record pebt info trace.pebt
	cp notes trace.pebt.old
	exits 125 pebt record true
	cmp program "$(type -P true)"
	same "$(cat notes trace.pebt.old | xargs)" "precious precious"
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
	pebt record -q echo earlier
	exits 125 pebt record no-such-command
	said "no-such-command: command not found"
	exits 0 pebt record true
	same "$(info '.recordings[0].command' trace.pebt.old)" "echo earlier"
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
	said "cannot be precise"
	exits 125 pebt record --source perf -e cpu-clock -c 1000 touch ran
	exits 125 pebt record -C 4000 touch ran
	said "CPU 4000 is not online"
	exits 125 pebt record -o missing/t.pebt touch ran
	[[ ! -e ran ]]
}

run_tests
