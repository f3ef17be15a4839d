#!/usr/bin/env bash
# The step source under the limits and in the sandboxes that services have.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

prepare() {
	needs_source step
	build confined -pthread
}

# is_refused_under SANDBOX CAUSE
is_refused_under() {
	prepare
	./confined "$1" || { (($? == 77)) && skip "this kernel has no such sandbox"; }
	exits 125 ./confined "$1" pebt record --exact touch ran
	said "$2"
	[[ ! -e ran ]]
}

run_case "MemoryDenyWriteExecute is named" is_refused_under no-writable-code MemoryDenyWriteExecute
run_case "so is its form for older kernels" is_refused_under no-writable-code-by-filter MemoryDenyWriteExecute
run_case "so is a call that a filter kills for" is_refused_under killed-for-memfd "recording needs, memfd_create"

test_a_child_that_forbids_writable_code_runs_on() {
	prepare
	./confined no-writable-code || { (($? == 77)) && skip "this kernel has no such sandbox"; }
	exits 0 pebt record --exact ./confined no-writable-code sh -c 'echo ran | cat'
	same "$(<out)" ran
	said MemoryDenyWriteExecute
}

# The supervisor tries a filter on a list of calls, so that list must be whole.
test_every_system_call_of_the_runtime_is_tried_beforehand() {
	local step=$SOURCE_DIR/lib/capture/step
	# shellcheck disable=SC2016 # The dollar is the assembler's.
	grep -rhoP '((\bsystem_call\(|remote_call\([^,]+, )\K\w+(?=[,)])|mov \$__NR_\K\w+)' "$step" | sort -u >made
	grep -oP 'CALL\(\K\w+' "$step/supervisor/sandbox.c" | sort -u >tried
	holds "$(wc -l <made) > 20"
	# The first three are made only when the program makes them; and no filter forbids the fourth.
	same "$(comm -23 made tried | grep -vx name | xargs)" "brk execve exit rt_sigreturn"
}

test_a_program_has_its_address_space_under_a_limit() {
	prepare
	exits 0 pebt record --exact ./confined fills-address-space
	holds "$(<out) >= $(./confined fills-address-space) - 1"
	said "it needs the room that its code cache took"
}

test_a_small_program_is_recorded_in_little_address_space() {
	prepare
	exits 0 pebt record --exact sh -c 'ulimit -v 30000; grep VmSize /proc/self/status | cat'
	same "$(info .lost)" 0
	holds "$(awk '{ print $2 }' out) < 16000"
}

# is_unharmed_by OPTION LIMIT
is_unharmed_by() {
	prepare
	exits 0 pebt record --exact sh -c "ulimit $1 $2; /bin/echo ran" 3>&-
	same "$(<out)" ran
	[[ $(info .lost) == 0 ]] || grep -E "ulimit.* $1" err
}

for limit in "-v 6000" "-d 1000" "-n 4" "-f 1" "-s 64"; do
	# shellcheck disable=SC2086 # It is two words.
	run_case "a program runs under ulimit $limit" is_unharmed_by $limit
done

test_more_processes_than_descriptors_are_recorded() {
	needs_source step
	mkfifo gate
	# Each child waits until all have started. Half of them are mere forks.
	# shellcheck disable=SC2016 # The inner shell expands these.
	(ulimit -n 64 && exits 0 pebt record --exact --no-callers --embed none sh -c 'exec 3<>gate 4<gate
		for i in $(seq 50); do cat <&4 3>&- & (exec 3>&-; read -r line <&4 || :) & done; exec 3>&-; wait')
	same "$(info .lost) $(rows .pid hot --by process --comm cat | wc -l)" "0 50"
}

# There the programs have the ids of strangers out here, such as 1.
test_programs_in_a_pid_namespace_are_recorded_under_their_outer_ids() {
	needs_source step
	unshare -Urpf true || skip "no pid namespace can be made"
	build behaviours -pthread
	exits 0 pebt record --exact unshare -Urpf sh -c './behaviours one-of-each; :'
	same "$(info .lost) $(rows 'select(.to_symbol == "mark" and .kind == "call").count' branches | jq -s add)" "0 54"
	same "$(samples 'select(.pid < 10).pid' | wc -l)" 0
}

test_the_proc_of_another_namespace_is_refused() {
	needs_source step
	unshare -Urpf true || skip "no pid namespace can be made"
	exits 125 unshare -Urpf pebt record --exact true
	said "mounted for this pid namespace"
}

run_tests
