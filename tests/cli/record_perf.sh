#!/usr/bin/env bash
# The perf source, with the software events that every machine has. Whole CPUs are for the guest.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

record() {
	pebt record --source perf "$@"
}

prepare() {
	needs_source perf
	build split -pthread -fno-omit-frame-pointer -O0
}

percent_in() {
	rows "select(.symbol == \"$1\" and (.event | startswith(\"${2:-cpu-clock}\"))) | .share * 100 | round" hot
}

# has_samples [COUNT]
has_samples() {
	[[ $(info .samples 2>/dev/null || :) -gt ${1:-0} ]]
}

has_three_sampled_threads() {
	(($(samples 'select(.tid != .pid).tid' 2>/dev/null | sort -u | wc -l || :) >= 3))
}

test_hot_agrees_with_perf_report_on_a_known_split() {
	local theirs ours
	prepare
	needs_program perf
	record -e cpu-clock ./split 10000
	perf record -q -N -e cpu-clock -o perf.data ./split 10000
	theirs=$(perf report -i perf.data --stdio --sort symbol 2>/dev/null | awk '/ seventy/ { printf "%.0f", $1 }')
	ours=$(percent_in seventy)
	# With 1,500 samples a side or more, 7 points are four standard errors of the difference.
	holds "$(info .samples) > 1500 && $ours - $theirs <= 7 && $theirs - $ours <= 7"
	holds "$ours >= 63 && $ours <= 77"
}

test_a_group_is_read_with_each_sample() {
	prepare
	record -e '{cpu-clock,task-clock,page-faults}' ./split 1500 2
	same "$(samples '[.counters[].event | sub(":u$"; "")] | join(" ")' | sort -u)" "cpu-clock task-clock page-faults"
	same "$(info '[.recordings[0].events[:3][].group_leader] | join(" ")')" "0 0 0"
	holds "$(percent_in seventy task-clock) >= 62 && $(percent_in seventy task-clock) <= 78"
	same "$(rows '{event: .event[:4], events}' hot | jq -s 'group_by(.event) | map(map(.events) | add) | .[2] / .[0] * 5 | round')" 5
}

# It cannot leave out the kernel.
needs_msr() {
	[[ -e /sys/bus/event_source/devices/msr/events/tsc ]] || skip "there is no msr PMU"
	allows kernel || skip "the kernel cannot be sampled by this user"
}

test_a_group_may_hold_an_event_of_another_pmu() {
	prepare
	needs_msr
	record -e '{cpu-clock,msr/tsc/}' ./split 3000
	holds "$(percent_in seventy msr) >= 62 && $(percent_in seventy msr) <= 78"
}

# Without a PMU no event takes turns. But one that is opened on CPU 0 alone also stops counting
# while its thread runs, when that is on CPU 1. A sysfs tree that hides CPU 1 brings that about.
test_an_event_that_lacked_a_counter_is_never_shown_as_whole() {
	prepare
	needs_msr
	taskset 2 true || skip "CPU 1 cannot be used"
	record --count -e msr/tsc/ taskset 2 true
	same "$(info '.recordings[0].events[0] | .time_running / .time_enabled > 0.99')" true
	mkdir -p sys/devices/system/cpu
	ln -s /sys/bus sys
	echo 0 | tee sys/devices/system/cpu/{online,present}
	SYSFS_PATH=$PWD/sys exits 0 taskset 1 pebt record --source perf -e '{cpu-clock,msr/tsc/}' \
		sh -c './split 300; exec taskset 2 ./split 900'
	said "msr/tsc/ had a counter for only"
	pebt info | grep -E 'had a counter for only [0-9]+% of the time'
	exits 0 pebt hot
	said "so its totals are too low"
	exits 5 pebt diff trace.pebt trace.pebt
	grep 'lacked a counter for part of the time' out
	[[ $HAVE_LIBSODIUM == yes ]] || return 0
	pebt redact -o redacted.pebt trace.pebt
	pebt info redacted.pebt | grep 'had a counter for only'
}

test_an_event_that_gave_no_samples_says_why() {
	prepare
	exits 0 record -e page-faults -c 1000000 true
	said "and gave no samples: its period of 1000000 is too long"
	exits 0 record -e page-faults -c 1 true
	[[ $(<err) != *"no samples"* ]]
}

test_several_events_keep_their_own_periods() {
	prepare
	record -e cpu-clock-user-500000 -e page-faults/period=2/u ./split 300
	same "$(samples '"\(.event) \(.period)"' | sort -u | xargs)" "cpu-clock:u 500000 page-faults:u 2"
}

test_count_stores_totals_for_each_cpu_and_no_samples() {
	prepare
	record --count -e page-faults,task-clock ./split 300
	same "$(pebt dump --format json | jq -r .type | sort | uniq -c | grep -v recording | xargs)" \
		"$((2 * $(getconf _NPROCESSORS_ONLN))) total"
	same "$(pebt dump --format json | jq -s 'map(select(.type == "total" and .cpu >= 0 and (.event | startswith("page"))).count) | add')" \
		"$(info '.recordings[0].events[0].total')"
	holds "$(info '.recordings[0].events[0].total') > 20"
}

test_call_chains_lead_to_the_callers() {
	local start end
	prepare
	build split -pthread -no-pie -O0
	record -g -e cpu-clock:u ./split 300
	read -r start end < <(nm -S split | awk '$4 == "both" { print "0x" $1, "0x" $2 }')
	samples '.callchain[2] | .address // .' | sort | uniq -c | sort -rn | awk 'NR == 1 { print $2 }' >caller
	holds "$(<caller) > $start && $(<caller) < $start + $end"
}

test_registers_and_data_addresses_are_recorded() {
	needs_x86_64
	needs_source perf
	record -e page-faults:u -c 1 --data --regs true
	same "$(samples '(.registers[] | select(.name == "ip").value) == .ip and .data_address != "0x0"' | sort -u)" true
}

test_attaching_follows_present_and_future_threads_of_a_tree() {
	local tree
	prepare
	sh -c './split 1000 100000 & echo $! >pid; wait' &
	tree=$!
	eventually test -s pid
	record -e cpu-clock -p "$tree" &
	eventually has_three_sampled_threads
	kill "$(<pid)"
	wait $!
	same "$(rows .symbol hot --top 1)" seventy
	is_empty "$(samples .comm | sed -E '/^(sh|split)$/d')"
	wait "$tree"
	exits 125 record -p "$tree"
	said "there is no process $tree"
}

test_attaching_for_data_addresses_finds_the_mappings_that_are_there() {
	local target
	prepare
	./split 100000000 &
	target=$!
	exits 0 record -e cpu-clock --data --duration 0.1 -p "$target"
	kill "$target"
	pebt dump | grep -F '[stack]'
}

test_a_limit_ends_the_command_but_not_a_process_that_was_attached_to() {
	local target
	prepare
	exits 0 record -e cpu-clock --duration 300ms ./split 100000000
	said "time limit is reached"
	same "$(info '"\(.complete) \(.recordings[0].ending)"')" "true limit"
	exits 0 record -e cpu-clock --regs --embed none --max-size 30K ./split 100000000
	holds "$(wc -c <trace.pebt) >= 30 * 1024"
	said "size limit is reached"
	./split 100000000 &
	target=$!
	exits 0 record -e cpu-clock --duration 0.2 -p "$target"
	kill "$target"
}

test_all_that_was_flushed_outlasts_sigkill() {
	local recorder
	prepare
	pebt record -q --source perf -e cpu-clock sh -c 'echo $$ >pid; exec ./split 100000000' &
	recorder=$!
	eventually has_samples 100
	kill -KILL "$recorder" "$(<pid)"
	wait "$recorder" || :
	exits 3 pebt hot
	holds "$(info .samples || :) > 100"
}

test_a_write_that_fails_keeps_the_trace_so_far_and_the_command_going() {
	prepare
	(
		ulimit -f 20
		exits 125 record -e cpu-clock -F 500 --regs --embed none sh -c 'until grep -q stopped err; do ./split 100; done; echo went on'
	)
	said "trace.pebt: cannot write"
	same "$(<out)" "went on"
	exits 3 pebt info
	holds "$(info .samples || :) > 100"
}

test_a_stalled_output_loses_nothing() {
	prepare
	# The pipe is full long before it is read.
	record -e cpu-clock -c 100000 --regs -g --frame-pointers -o - sh -c './split 15000; : >ended' |
		{ eventually test -e ended && cat; } >trace.pebt
	same "$(pebt dump | awk '/^lost / { lost++ } END { print lost + 0 }')" 0
	holds "$(wc -c <trace.pebt) > 100000"
}

test_losses_are_stored_and_reported() {
	prepare
	# shellcheck disable=SC2016 # It is the inner shell's parent that is meant.
	exits 0 record -e cpu-clock -c 50000 --regs sh -c 'kill -STOP $PPID; taskset 1 ./split 4000; kill -CONT $PPID'
	said "$(pebt dump --format json | jq -s 'map(select(.type == "lost").count) | add') records were lost"
}

test_a_process_in_a_container_resolves_to_the_containers_files() {
	prepare
	mkdir inside outside
	cp split inside/program
	cp "$(type -P true)" outside/program
	unshare -rm true 2>err || skip "no mount namespace can be made: $(<err)"
	record -e cpu-clock unshare -rm sh -c 'mount --bind inside outside && exec outside/program 3000'
	same "$(rows '"\(.symbol) \(.object)"' hot --top 1)" "seventy $PWD/outside/program"
}

test_it_needs_no_root() {
	local as_nobody=()
	prepare
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "perf_event_paranoid is not 2 here"
	((EUID)) || as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	cp "$BUILD_DIR/pebt" .
	chmod 777 .
	exits 0 "${as_nobody[@]}" ./pebt record --source perf -e '{cpu-clock,page-faults}' ./split 300
	same "$(rows '"\(.event) \(.symbol)"' hot --top 1 | head -n 1)" "cpu-clock:u seventy"
	exits 125 "${as_nobody[@]}" ./pebt record --source perf -e cpu-clock:k true
	said "sysctl kernel.perf_event_paranoid=1"
}

test_a_terminal_gets_a_status_line() {
	prepare
	needs_program script
	TERM=xterm script -qefc "pebt record --source perf -e cpu-clock sh -c 'until grep -q lost] screen; do ./split 100; done'" /dev/null >screen
	grep -aE '\[[0-9,]+ samples?, [0-9,]+ bytes?, [0-9,]+ lost\]' screen
	exits 0 record -e cpu-clock ./split 1500
	[[ $(<err) != *" lost]"* ]]
}

test_list_shows_only_what_works_and_why_not_the_rest() {
	local name
	needs_source perf
	pebt list --format json >machine.json
	same "$(jq -r '.sources[] | select(.name == "perf").usable' machine.json)" true
	same "$(jq '[.sources[] | select(.branches | not) | .reason | length > 20] | all' machine.json)" true
	jq -e '.events[] | select(.name == "cpu-clock")' machine.json
	for name in $(jq -r '.events[:15][].name' machine.json); do
		record -q --count -e "$name" true
	done
	same "$(pebt list task-cl | sed -n '/^event/,$p' | cut -d ' ' -f 1 | xargs)" "event task-clock"
}

test_real_pebs_and_lbr_give_the_branches_of_a_known_loop() {
	local i caps=/sys/bus/event_source/devices/cpu/caps
	[[ -d $caps ]] || caps=/sys/bus/event_source/devices/cpu_core/caps
	needs_x86_64
	needs_source perf
	{ grep -qs '[23]' "$caps"/max_precise && grep -qs '[1-9]' "$caps"/branches; } || skip "it needs PEBS and LBR"
	build known_flow -no-pie
	record -b -e cycles:upp -c 1000003 ./known_flow 100000000
	for i in {0..7}; do
		echo "$(address_of known_flow "from_$i") $(address_of known_flow "to_$i")"
	done | sort >expected
	same "$(rows '"\(.from_addr) \(.to_addr)"' branches --top 8 | sort)" "$(<expected)"
	holds "$(samples 'select(.exact).ip' | wc -l) * 10 > $(info .samples) * 9"
}

run_tests
