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

for behaviour in exec-from-thread long-writes waits timer-signals own-traps job-control; do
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
	same "$(samples 'select(.tid != .pid) | .tid' | sort | uniq -c | awk '$1 >= 25' | wc -l)" 3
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

run_tests
