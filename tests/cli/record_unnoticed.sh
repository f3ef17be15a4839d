#!/usr/bin/env bash
# A program notices nothing of the step source.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

step() {
	pebt record -q --source step "$@"
}

# undisturbed PROGRAM CASE [FLAG...]
undisturbed() {
	local mode
	needs_source step
	build "$1" -pthread "${@:3}"
	[[ $2 != libraries ]] || build_numbered_libraries
	"./$1" "$2"
	for mode in --exact -b -F50000 --model "--exact --model"; do
		# shellcheck disable=SC2086 # The last is two options.
		exits 0 step $mode "./$1" "$2"
		same "$(info '.samples > 0 and .lost == 0')" true
	done
}

for name in exec-from-thread long-writes whole-transfers waits timer-signals own-traps job-control spawns; do
	run_case "a program is not disturbed: $name" undisturbed behaviours "$name"
done
for name in many-threads signal-storm faults generated-code libraries restartable-sequences queued-signals forks; do
	run_case "a program is not disturbed: $name" undisturbed transparency "$name"
done
for name in discarded shared-segment not-forked straddling wild-branches; do
	run_case "code runs and faults as it does alone: $name" undisturbed changing_code "$name"
done
run_case "nor is one that is static and stripped" undisturbed behaviours timer-signals -static -s

# let_go PROGRAM CASE CAUSE [FLAG...]
let_go() {
	local mode
	needs_source step
	build "$1" -pthread "${@:4}"
	"./$1" "$2" >expected
	for mode in --exact -b; do
		exits 0 pebt record --source step "$mode" "./$1" "$2"
		diff expected out
		said "($1) runs on unrecorded: $3"
		same "$(info .lost)" 1
	done
}

run_case "a program is let go: its own GS" let_go transparency own-gs "it uses the GS register"
run_case "a program is let go: an unknown instruction" let_go changing_code unknown-instruction \
	"it has an instruction that Zydis cannot decode; with --isa"
run_case "a program is let go: a sequence at a fixed address" let_go transparency restartable-sequences \
	"it has a restartable sequence" -fno-pie -no-pie
run_case "a program is let go: a filter for all of its threads" let_go confined filters-all-threads \
	"it puts itself into a sandbox"
run_case "a program is let go: mlockall near its limit" let_go confined locks-memory "it needs the room"

test_a_parent_goes_on_wherever_its_vfork_child_is_killed() {
	needs_source step
	build transparency -pthread
	step --exact ./transparency killed-vfork-children
}

test_a_core_dump_is_small_and_shows_where_the_program_crashed() {
	needs_source step
	needs_program gdb
	[[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "core dumps go elsewhere"
	ulimit -c unlimited || skip "core dumps are not allowed"
	"$CC" -O0 -x c -o crashes - <<<'void crash(int *p) { *p = 1; } int main(void) { crash(0); }'
	exits 139 step --exact ./crashes
	same "$(gdb -batch -ex bt crashes core* 2>&1 | tail -n 2 | awk '{ print $4 }' | xargs)" "crash main"
	holds "$(cat core* | wc -c) < 2000000"
}

test_exceptions_find_their_handlers() {
	needs_source step
	needs_program c++
	c++ -O2 -x c++ -o thrower - <<-'END'
		#include <vector>
		int main() {
			int caught = 0;
			for (int i = 0; i < 100; i++)
				try { (void)std::vector<int>(i).at(49); } catch (...) { caught++; }
			return caught;
		}
	END
	exits 50 step --exact ./thrower
}

test_it_has_the_same_files_signals_and_environment() {
	local script='ls /proc/self/fd; grep -E "^(Sig[BI]|Tracer)" /proc/self/status; env -u _'
	needs_source step
	sh -c "$script" >expected
	step --exact sh -c "$script" | diff expected -
}

test_a_run_that_was_let_go_does_not_pass_the_gate() {
	needs_source step
	build transparency -pthread
	step -o first.pebt ./transparency own-gs
	step ./transparency own-gs
	exits 5 pebt diff first.pebt trace.pebt
	grep "processes that ran on unrecorded" out
}

test_a_child_that_outlives_the_command_goes_on_and_is_counted_as_lost() {
	needs_source step
	build behaviours -pthread
	same "$({ pebt record --exact ./behaviours outliving-child 2>err; : >stop; } | cat)" "the child went on"
	said "(behaviours) runs on unrecorded: it outlives the command"
	same "$(info .lost)" 1
}

failed_children() {
	step --exact sh -c "$1; :"
	info '[.recordings[0].omitted[] | select(.what | test("child processes that failed")).count] | add // 0'
}

test_children_that_fail_are_counted() {
	needs_source step
	same "$(failed_children '/bin/true; (exit 0); yes | head -n 1 >/dev/null')" 0
	# shellcheck disable=SC2016 # The inner shell expands it.
	same "$(failed_children '/bin/false; (exit 3); sh -c "kill -KILL \$\$"')" 3
}

needs_attaching() {
	needs_source step
	allows attach || skip "this user may not attach to a process"
}

# attach PID OPTION...
attach() {
	step -p "$@" && return
	kill "$1"
	return 1
}

await() {
	timeout 60 sh -c "until $1; do sleep 0.01; done"
}

# One attachment may well be over before a busy machine has run both threads.
test_a_running_process_is_recorded_only_when_asked_and_then_let_go() {
	local target round
	needs_attaching
	build behaviours -pthread
	./behaviours busy-until-told &
	target=$!
	pebt record -q --duration 0.1 -p "$target" || :
	[[ $(info '.recordings[0].source' || :) != step ]]
	for round in 1 2 3; do
		attach "$target" -o "$round.pebt" --duration 0.3
	done
	await "! grep -q pebt-runtime /proc/$target/maps"
	: >stop
	wait "$target"
	pebt merge -q -o trace.pebt {1,2,3}.pebt
	same "$(samples .tid | sort -u | wc -l) $(rows .from_symbol branches --top 1)" "2 spin_until_told"
}

test_a_process_that_waits_is_attached_to_again_and_again() {
	local target round
	needs_attaching
	mkfifo line
	# shellcheck disable=SC2016 # The inner shell expands it.
	bash -c 'trap "echo trapped" USR1; : >started; read -r word <line; kill -USR1 $$; echo "$word"' >heard &
	target=$!
	await "[ -e started ]"
	for round in 1 2 3; do
		attach "$target" --duration 0.05
	done
	timeout 60 sh -c 'echo hello >line'
	wait "$target"
	same "$(xargs <heard)" "trapped hello"
}

size_of() {
	awk '$1 == "VmSize:" { print $2 }' "/proc/$1/status"
}

test_attaching_gives_back_what_it_took() {
	local target before round
	needs_attaching
	build confined -pthread
	./confined waits-with-io-uring || (($? == 77)) &
	await "[ -e started ] || ! pgrep -P $! confined"
	target=$(pgrep -P $! confined) || skip "io_uring is not allowed"
	before=$(size_of "$target")
	for round in {1..5}; do
		attach "$target" --duration 0.05
	done
	await "! grep -q pebt-runtime /proc/$target/maps"
	holds "$(size_of "$target") - $before < 1000"
	: >stop
	wait $!
}

test_killing_the_supervisor_harms_no_process_that_is_starting() {
	local round
	needs_source step
	for round in {1..20}; do
		rm -f stop started status
		pebt record -q --exact sh -c ': >started; until [ -e stop ]; do /bin/true || exit; done; echo well >status' &
		await "[ -e started ]"
		kill -KILL "$(pgrep -P $! step-supervisor)"
		: >stop
		wait $! || :
		await "[ -s status ]"
	done
}

# survives_a_kill WHOM OPTION
survives_a_kill() {
	local round recorder victim
	needs_source step
	build behaviours -pthread
	for round in {1..4}; do
		rm -f stop status started
		pebt record -q --source step "$2" sh -c ': >started; ./behaviours busy-until-told; echo $? >status' &
		recorder=$! victim=$!
		await "[ -e started ]"
		sleep "0.1$round"
		[[ $1 == recorder ]] || victim=$(pgrep -P "$recorder" step-supervisor)
		kill -KILL "$victim"
		sleep 0.05
		: >stop
		await "[ -s status ]"
		if wait "$recorder"; then fail "the recorder did not fail"; fi
		same "$(<status)" 0
	done
}

for whom in recorder supervisor; do
	for option in --exact -F50000; do
		run_case "killing the $whom leaves the program unharmed: $option" survives_a_kill "$whom" "$option"
	done
done

run_tests
