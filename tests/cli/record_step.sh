#!/usr/bin/env bash
# The step source: its branches are the program's, and the program notices nothing.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly KINDS=(cond call ret ind_call ret ind_jump jump cond)

step() {
	pebt record -q --source step "$@"
}

# Enough laps that any stack is a stretch of them.
known_laps() {
	local i lap=""
	for i in "${!KINDS[@]}"; do
		lap+="$(address_of known_flow "from_$i")>$(address_of known_flow "to_$i"):${KINDS[i]} "
	done
	echo "$lap$lap$lap$lap$lap"
}

records_known_flow() {
	local laps ip stack inside=0 first last
	needs_source step
	build known_flow -no-pie
	env "$@" pebt record -q --source step -F 200 ./known_flow 100000000
	laps=$(known_laps)
	first=$(address_of known_flow cycle) last=$(address_of known_flow from_2)
	while read -r ip stack; do
		((ip >= first && ip <= last)) || continue
		inside=$((inside + 1))
		[[ $laps == *"$stack"* ]] || fail "the program never took: $stack"
		same "$(wc -w <<<"$stack")" 32
		# The stack starts with the first branch that is taken after the IP.
		holds "${stack%%>*} - $ip >= 0 && ${stack%%>*} - $ip < 16"
	done < <(samples '[.ip, (.branches | reverse[] | "\(.from)>\(.to):\(.kind)")] | join(" ")')
	holds "$inside >= 10"
}

run_case "recorded branches are the known ones" records_known_flow
run_case "recorded branches are the known ones without breakpoints" records_known_flow PEBT_NO_BREAKPOINTS=1

# undisturbed BEHAVIOUR
undisturbed() {
	needs_source step
	build behaviours -pthread
	./behaviours "$1"
	exits 0 step -F 1000 ./behaviours "$1"
	holds "$(info .samples) > 0"
}

for behaviour in exec-from-thread long-writes whole-transfers waits timer-signals own-traps job-control spawns; do
	run_case "a program is not disturbed: $behaviour" undisturbed "$behaviour"
done

test_the_trace_says_that_its_branches_are_software_made() {
	needs_source step
	build_example
	exits 0 step ./example 1000000
	same "$(<out)" "$(./example 1000000)"
	same "$(info '.recordings[0] | "\(.source) \(.events[0].branch_source) \(.pebs_format)"')" "step stepped null"
	same "$(samples '.branches[] | "\(.mispredicted) \(.cycles)"' | sort -u)" "null null"
	pebt info | grep software-made
	same "$(rows .from_symbol branches --top 1)" collatz_length
}

test_every_thread_is_sampled_at_least_fifty_times_a_second() {
	needs_source step
	build behaviours -pthread
	step ./behaviours threads
	# Three threads use 0.5 s each.
	same "$(samples 'select(.tid != .pid) | .tid' | sort | uniq -c | awk '$1 >= 24' | wc -l)" 3
	same "$(rows .from_symbol branches --top 1)" spin_in_thread
}

test_a_sleeping_program_is_not_sampled() {
	needs_source step
	step sleep 0.5
	holds "$(info .samples) <= 1"
}

test_a_child_that_outlives_the_command_goes_on() {
	needs_source step
	build behaviours -pthread
	same "$(step -F 1000 ./behaviours outliving-child)" "the child went on"
}

test_depth_sets_the_length_of_a_stack() {
	needs_source step
	build_example
	step --depth 100 -F 200 ./example 500000
	same "$(samples '.branches | length' | sort -n | tail -n 1)" 100
	step --no-branches -F 200 ./example 500000
	same "$(info '.samples > 0 and .branches == 0')" true
	step -e task-clock/branch_type=no,name=mine/ -F 200 ./example 500000
	same "$(info '"\(.branches) \(.recordings[0].events[0].name)"')" "0 mine"
}

is_traced() {
	grep -qs '^TracerPid:.[1-9]' "/proc/$1"/task/*/status
}

test_a_running_process_is_stepped_only_when_asked_and_then_let_go() {
	local target
	needs_source step
	build behaviours -pthread
	./behaviours busy-until-told &
	target=$!
	pebt record -q --duration 0.1 -p "$target" || :
	[[ $(info '.recordings[0].source' || :) != step ]]
	step -F 1000 --duration 0.5 -p "$target" 2>err || { : >stop && grep 'ptrace is not allowed' err && skip "$(<err)"; }
	if is_traced "$target"; then fail "it is still traced"; fi
	: >stop
	wait "$target"
	same "$(samples .tid | sort -u | wc -l) $(rows .from_symbol branches --top 1)" "2 spin_until_told"
}

# At this rate the program is being followed nearly all the time.
test_a_killed_recorder_leaves_the_program_unharmed() {
	local round recorder
	needs_source step
	build behaviours -pthread
	for round in {1..8}; do
		rm -f stop status started
		pebt record -q --source step -F 10000 sh -c ': >started; ./behaviours busy-until-told; echo $? >status' &
		recorder=$!
		until [[ -e started ]]; do sleep 0.01; done
		sleep "0.1$round"
		kill -KILL "$recorder"
		wait "$recorder" || :
		sleep 0.05
		: >stop
		timeout 20 sh -c 'until [ -s status ]; do sleep 0.01; done'
		same "$(<status)" 0
	done
}

# own_counts FILE: how often each of its instructions ran, by the trace's blocks.
own_counts() {
	local start end count
	objdump -dw "$1" | awk -F : '/^ +[0-9a-f]+:/ { print "0x" $1 }' | tr -d ' ' | xargs printf '%d\n' >instructions
	rows "select(.object == \"$PWD/$1\") | \"\(.start) \(.end) \(.count)\"" blocks | while read -r start end count; do
		awk -v start=$((start)) -v end=$((end)) -v count="$count" '$1 >= start && $1 < end && count { print $1, count }' instructions
	done | sort
}

exact_counts_are_the_true_ones() {
	local address count run
	needs_source step
	build deterministic -Wl,-z,now
	emulate truth 1000 "$PWD/deterministic" >expected-output
	awk -v path="$PWD/deterministic" '$1 == path { print $2, $3 }' truth.truth.tsv | while read -r address count; do
		echo "$((16#${address#0x})) $count"
	done | sort >expected
	holds "$(wc -l <expected) > 100"
	for ((run = 0; run < $1; run++)); do
		exits 0 env "${@:2}" pebt record --exact ./deterministic
		same "$(<out) $(info .lost)" "$(<expected-output) 0"
		own_counts deterministic | diff expected -
	done
}

run_case "exact counts are the emulator's true ones, on every run" exact_counts_are_the_true_ones 3
run_case "exact counts are the true ones without breakpoints" exact_counts_are_the_true_ones 1 PEBT_NO_BREAKPOINTS=1

test_exact_follows_code_that_is_patched() {
	needs_source step
	build behaviours -pthread
	exits 0 pebt record --exact ./behaviours patched-code
	same "$(rows 'select(.from_object == "//anon" and .kind == "jump").count' branches | xargs)" "90 10"
}

test_exact_follows_threads_children_and_signal_handlers() {
	needs_source step
	build behaviours -pthread
	exits 0 pebt record --exact sh -c './behaviours one-of-each; :'
	same "$(info .lost)" 0
	same "$(rows 'select(.to_symbol == "mark" and .kind == "call") | .count' branches | jq -s add)" 54
	pebt info | grep software-made
}

run_tests
