#!/usr/bin/env bash
# The flight recorder, time off the CPU, and several processes.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# start COMMAND...: in the background, until the case ends. $! is its pid.
start() {
	"$@" &
	started+=("$!")
	trap 'kill "${started[@]}" 2>/dev/null || :' EXIT
}

# fly OPTION...: starts a recorder, and sets `recorder` to its pid.
fly() {
	start pebt record "$@" 2>recorder.log
	recorder=$!
	eventually grep -q 'keeping the last' recorder.log
}

land() {
	kill "$recorder"
	wait "$recorder" || :
}

has_written() {
	(($(grep -c wrote recorder.log || :) >= $1))
}

# ask NUMBER: for the recorder's trace of that number, and sets `trace` to its name.
ask() {
	kill -USR2 "$recorder"
	eventually has_written "$1"
	trace=$(printf '%s\n' trace-*.pebt | tail -n 1)
}

# The first and the last time of a trace, in ms from the origin.
times_of() {
	info '.recordings[0] | "\((.first_time - .time_origin) / 1e6 | floor) \((.last_time - .time_origin) / 1e6 | floor)"' "$1"
}

build_spinner() {
	"$CC" -O1 -o "$1" -x c - <<<"volatile long n; __attribute__((noinline)) void $1(void) { for (;;) n++; } int main(void) { $1(); }"
}

redis() {
	redis-cli -s socket "$@"
}

answers() {
	[[ $(redis ping 2>/dev/null || :) == PONG ]]
}

# stalls TRACE: "FUNCTION: EVIDENCE" of each.
stalls() {
	rows 'select(.kind == "stall") | "\(.symbol): \(.evidence)"' summary --top 0 "$1"
}

test_summary_finds_a_stall_and_a_wait_on_a_lock_in_redis() {
	needs_source perf
	needs_libdw
	needs_x86_64
	needs_program redis-server
	allows ptrace || skip "ptrace is not allowed"
	build redis_lock -shared -fPIC -pthread -o lock.so
	fly --keep-last 5m -g -- redis-server --port 0 --unixsocket socket --save '' --enable-debug-command yes \
		--enable-module-command yes >server.log
	eventually answers
	start redis-cli -s socket -r -1 -i 0.002 incr counter >/dev/null
	sleep 1
	redis eval 'local sum = 0 for i = 1, 5e7 do sum = sum + i end' 0
	sleep 0.5
	redis module load "$PWD/lock.so"
	sleep 1.5
	ask 1
	land
	stalls "$trace" >found
	grep -E 'left its usual work .*evalGenericCommand < ' found || fail "$(<found)"
	grep -E '^afterSleep: .* waited for .*lock.*afterSleep < .*aeMain < main' found || fail "$(<found)"
	holds "$(rows 'select(.symbol == "afterSleep").ns' timeline --intervals "$trace" | head -n 1) >= 475000000"
}

test_time_off_the_cpu_is_that_of_known_sleeps() {
	local name asked took waited
	needs_source perf
	build waits -pthread
	pebt record -q --off-cpu ./waits >sleeps
	same "$(wc -l <sleeps)" 3
	while read -r name asked took; do
		waited=$(rows "select(.comm == \"$name\").events" hot --by thread --event off-cpu)
		holds "$waited >= $asked * 95 / 100 && $waited <= $took * 105 / 100"
	done <sleeps
	holds "$(rows 'select(.comm == "often").samples' hot --by thread --event off-cpu) >= 380"
}

# sleeps_of THREAD: the program's own frames in its sleeps.
sleeps_of() {
	pebt export -q --to folded --event off-cpu --comm "$1" | sed -nE 's/.*;(run;[a-z_]+);.*nanosleep.*/\1/p' | sort -u
}

test_a_wait_has_its_callers_with_or_without_frame_pointers() {
	local flag
	needs_source perf
	needs_libdw
	needs_x86_64
	allows ptrace || skip "ptrace is not allowed"
	for flag in -fomit-frame-pointer -fno-omit-frame-pointer; do
		build waits -pthread "$flag"
		pebt record -q -g --off-cpu ./waits
		same "$(sleeps_of once)" "run;sleep_long"
		same "$(sleeps_of often)" "run;sleep_often"
	done
}

test_a_stall_in_the_kernel_is_found_though_only_user_space_is_sampled() {
	needs_source perf
	"$CC" -O1 -o reader -x c - <<-END
		#include <fcntl.h>
		#include <stdlib.h>
		#include <unistd.h>
		volatile long n;
		int main(void) { while (n < 2e8) n++; long got = read(open("/dev/urandom", O_RDONLY), malloc(1 << 27), 1 << 27); while (n < 4e8) n++; return !got; }
	END
	pebt record -q --off-cpu -e cpu-clock:u ./reader
	rows .state timeline --intervals | grep -x unsampled
}

test_waits_are_never_mixed_in_unasked() {
	local format
	needs_source perf
	pebt record -q --off-cpu -e cpu-clock -- sh -c 'sleep 0.3; seq 20000000 >/dev/null'
	pebt verify trace.pebt
	same "$(rows '.event[:9]' hot | sort -u)" cpu-clock
	same "$(rows '.event[:9]' hot --by thread | sort -u)" cpu-clock
	same "$(samples '.event[:9]' | sort -u)" cpu-clock
	is_empty "$(rows 'select(.kind != "stall" and .event[:9] != "cpu-clock")' summary --top 0 || :)"
	is_empty "$(pebt export -q --to folded | grep nanosleep || :)"
	is_empty "$(pebt diff trace.pebt trace.pebt 2>&1 | grep off-cpu || :)"
	pebt merge -q trace.pebt trace.pebt -o merged.pebt
	same "$(rows .events hot --by process --event off-cpu merged.pebt)" "$(rows .events hot --by process --event off-cpu)"
	for format in pprof firefox perf-script; do
		pebt export -q --to "$format" --event off-cpu -o "out.$format"
	done
}

test_a_thread_that_sleeps_throughout_has_its_time() {
	needs_source perf
	start sleep 1000
	eventually grep -q '(sleep) S' "/proc/$!/stat"
	pebt record -q --off-cpu -p $! --duration 500ms
	holds "$(rows .events hot --by thread --event off-cpu) >= 400000000"
}

test_each_signal_writes_a_whole_trace_of_the_last_part() {
	local first last earlier_last source
	needs_source perf
	needs_source step
	for source in perf step; do
		rm -f ./*.pebt
		build_spinner spin
		fly --source "$source" -F 1000 --keep-last 300ms ./spin
		eventually pgrep -x spin -P "$recorder"
		sleep 1
		rm spin
		is_empty "$(compgen -G '*.pebt' || :)"
		ask 1
		read -r first earlier_last < <(times_of "$trace")
		holds "$first > 200"
		sleep 1
		ask 2
		read -r first last < <(times_of "$trace")
		holds "$first > $earlier_last && $last > $first"
		land
		for trace in ./*.pebt; do
			pebt verify "$trace"
			same "$(rows .symbol hot --top 1 --privilege user "$trace")" spin
			same "$(rows .comm hot --by thread "$trace")" spin
			same "$(stat -c %a "$trace")" 600
		done
		same "$(compgen -G '*.pebt' | wc -l)" 3
	done
}

test_traces_that_overlap_merge_to_each_sample_once() {
	needs_source perf
	build_spinner spin
	fly --keep-last 5m ./spin
	ask 1
	land
	same "$(info '.recordings[0].ending' "$trace") $(info '.recordings[0].ending')" "limit interrupt"
	same "$(rows .samples hot --by process "$trace" trace.pebt)" "$(rows .samples hot --by process trace.pebt)"
}

test_a_crash_leaves_the_last_part_and_no_total_of_the_whole() {
	needs_source perf
	ulimit -c 0
	exits 139 pebt record --keep-last 200ms -- sh -c 'sleep 1.5; kill -SEGV $$'
	same "$(info '.recordings[0] | "\(.ending) \(.events[0].total)"')" "signal null"
	holds "$(times_of trace.pebt | cut -d ' ' -f 1) > 500"
}

test_only_the_newest_periodic_traces_are_kept_and_all_that_were_asked_for() {
	needs_source perf
	cp "$SOURCE_DIR/testdata/golden/sums.pebt" trace-0.pebt
	fly --every 500ms --keep-files 2 --embed none sleep 1000
	kill -USR2 "$recorder"
	eventually has_written 5
	land
	same "$(compgen -G 'trace-*Z.pebt' | wc -l)" 3
	[[ -e trace-0.pebt && -e $(grep -o 'trace-.*Z.pebt' recorder.log | tail -n 1) ]]
}

test_names_last_while_thousands_of_processes_come_and_go() {
	needs_source perf
	"$CC" -O1 -o forks -x c - <<-END
		#include <sys/wait.h>
		#include <unistd.h>
		volatile long n;
		__attribute__((noinline)) void at_last(void) { while (n < 3e8) n++; }
		int main(void) { for (int i = 0; i < 2500; i++) { if (!fork()) _exit(0); wait(0); } usleep(300000); at_last(); }
	END
	pebt record -q -F 1000 --keep-last 100ms ./forks
	same "$(rows .symbol hot --top 1 --privilege user)" at_last
	same "$(rows .comm hot --by process --top 1)" forks
}

test_several_processes_are_recorded_and_the_end_of_one_writes_a_trace() {
	local left right
	needs_source perf
	build_spinner left
	build_spinner right
	start ./left
	left=$!
	start ./right
	right=$!
	eventually grep -q right "/proc/$right/comm"
	eventually grep -q left "/proc/$left/comm"
	fly --keep-last 5m -p "$left,$right"
	sleep 0.5
	kill "$left"
	eventually has_written 1
	same "$(rows .comm hot --by process trace-*.pebt | sort | xargs)" "left right"
	pebt record -q -p "$right $right" -p "$right" --duration 200ms -o again.pebt
	same "$(rows .pid hot --by process again.pebt)" "$right"
	kill "$right"
	wait "$recorder"
}

test_what_cannot_work_is_refused_at_once() {
	needs_source perf
	exits 125 pebt record --keep-last 1 -o missing/trace.pebt touch ran
	exits 125 pebt record --keep-last 1 -o - touch ran
	said "needs a file's name"
	exits 2 pebt record --keep-last 1 --exact touch ran
	exits 2 pebt record --keep-files 1 touch ran
	exits 125 pebt record --off-cpu --source step touch ran
	exits 2 pebt record -p 1,x
	exits 125 pebt record -p "$$,2147483647"
	said "there is no process 2147483647"
	[[ ! -e ran ]]
}

run_tests
