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
	for mode in --exact -b -F50000; do
		exits 0 step "$mode" "./$1" "$2"
		same "$(info '.samples > 0 and .lost == 0')" true
	done
}

for name in exec-from-thread long-writes whole-transfers waits timer-signals own-traps job-control spawns; do
	run_case "a program is not disturbed: $name" undisturbed behaviours "$name"
done
for name in many-threads signal-storm faults generated-code libraries restartable-sequences forks; do
	run_case "a program is not disturbed: $name" undisturbed transparency "$name"
done
run_case "nor is one that is static and stripped" undisturbed behaviours timer-signals -static -s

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

test_what_cannot_be_translated_runs_on_and_is_counted_as_lost() {
	needs_source step
	build transparency -pthread
	exits 0 pebt record --exact ./transparency own-gs
	said "(transparency) runs on unrecorded: it uses the GS register"
	same "$(info .lost)" 1
	step -o first.pebt ./transparency own-gs
	step ./transparency own-gs
	exits 5 pebt diff first.pebt trace.pebt
	grep "processes that ran on unrecorded" out
}

test_a_child_that_outlives_the_command_goes_on() {
	needs_source step
	build behaviours -pthread
	same "$(step ./behaviours outliving-child)" "the child went on"
	same "$(step --exact ./behaviours outliving-child)" "the child went on"
}

# attach PID OPTION...
attach() {
	step -p "$@" 2>err && return
	kill "$1"
	grep -q 'ptrace is not allowed' err || fail "$(<err)"
	skip "$(<err)"
}

await() {
	timeout 60 sh -c "until $1; do sleep 0.01; done"
}

# One attachment may well be over before a busy machine has run both threads.
test_a_running_process_is_recorded_only_when_asked_and_then_let_go() {
	local target round
	needs_source step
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
	needs_source step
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
