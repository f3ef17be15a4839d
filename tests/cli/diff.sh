#!/usr/bin/env bash
# The regression gate. tests/unit/gate.c has its statistics.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"
# shellcheck source=tests/support/fleet.sh
. "$SOURCE_DIR/tests/support/fleet.sh"
# shellcheck source=tests/support/page.sh
. "$SOURCE_DIR/tests/support/page.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

# found FILTER: in the JSON that the last diff left in the file out.
found() {
	jq -r "$1" out
}

test_the_exact_recipe_passes_moved_functions_and_names_a_longer_loop() {
	needs_source step
	needs_libsodium
	build_gate base
	run_example docs/ci.md "An exact baseline" 1
	build_gate new -DREORDERED
	[[ $(address_of new/gate checksum) != "$(address_of base/gate checksum)" ]]
	run_example docs/ci.md "An exact baseline" 2
	grep -x '### pebt diff: No regression of over 5%' comment.md
	exits 0 env "PADDING=$(seq 999)" PADDING_{1..200}= pebt record --exact --isa x86-64-v2 -o padded.pebt new/gate
	exits 0 pebt diff full.pebt padded.pebt

	build_gate new -DSLOW
	exits 4 run_example docs/ci.md "An exact baseline" 2
	grep -E '^1\. .gate\.c:[0-9]+. in .checksum. takes more .* went from 256\.0 to 512\.0 trips' comment.md
	same "$(page_part report.html page/comparison | jq -r '.diff.regressions[] | select(.object) | .function' | uniq)" checksum
	exits 4 pebt diff full.pebt new.pebt --format json --metric taken-branches
	same "$(found '.regressions[0] | "\(.function) \(.base) \(.new) \(.cause.kind) \(.cause.base) \(.cause.new)"')" \
		"checksum 2560 5120 branch 2550 5110"
	same "$(found '.regressions[0].code')" changed
	exits 0 pebt diff new.pebt full.pebt --format json
	same "$(found '.improvements[0].function')" checksum
	exits 0 pebt diff full.pebt new.pebt --threshold 150%
}

# exactly TRACE ARGUMENT...: records tests/programs/measured.c, built into ./measured.
exactly() {
	[[ -e measured ]] || { needs_source step && build measured -fno-builtin; }
	pebt record -q --exact -o "$1" ./measured "${@:2}" || :
}

test_a_merged_trace_is_several_runs() {
	local run
	for run in 1 2 3; do exactly "base-$run.pebt" 200000 16; done
	exactly new.pebt 400000 16
	pebt merge -q base-?.pebt -o base.pebt
	exits 4 pebt diff base.pebt new.pebt --format json
	same "$(found '"\(.base | length) \(.regressions[0] | "\(.function) \(.change * 100 | round) \(.code)")"')" "3 spin 100 same"
	exits 0 pebt diff base-1.pebt base.pebt
	exits 4 pebt diff base.pebt new.pebt --recording 0 --object measured
	exits 2 pebt diff --base base-?.pebt new.pebt
	exits 2 pebt report --base base-?.pebt new.pebt
	exits 1 pebt diff --base base.pebt base-2.pebt --new new.pebt
	said "base-2.pebt is the same run"
}

test_a_run_that_was_cut_short_neither_passes_nor_improves() {
	local ending
	exactly base.pebt 20000 16
	for ending in "abort:signal 6 killed" "fail:exited with status 1"; do
		exactly new.pebt 2000 16 "${ending%:*}"
		exits 5 pebt diff base.pebt new.pebt --format json
		same "$(found '"\(.verdict) \(.improvements) \(.regressions)"')" "inconclusive [] []"
		found .doubt | grep "${ending#*:}"
		exits 5 pebt diff new.pebt base.pebt --metric instructions
	done
	exits 0 pebt diff new.pebt new.pebt
	exactly longer.pebt 40000 16 abort
	exits 4 pebt diff base.pebt longer.pebt
	exactly same.pebt 20000 16 abort
	exits 0 pebt diff base.pebt same.pebt --metric share --object measured
	exits 4 pebt diff new.pebt longer.pebt --metric share
}

test_a_run_in_which_more_children_failed_neither_passes_nor_improves() {
	local ending trace
	needs_libsodium
	exactly alone.pebt 20000 16
	pebt record -q --exact -o base.pebt sh -c './measured 20000 16 | cat'
	for ending in abort fail; do
		pebt record -q --exact -o new.pebt sh -c "./measured 2000 16 $ending | cat"
		pebt merge -q new.pebt -o merged.pebt
		pebt filter -q new.pebt --object measured -o filtered.pebt
		pebt redact -q new.pebt --keep files,symbols,code -o redacted.pebt
		for trace in new merged filtered redacted; do
			pebt info "$trace.pebt" | grep -E "^ +Failed +1 child process was killed"
			exits 5 pebt diff base.pebt "$trace.pebt" --format json
			same "$(found .improvements)" "[]"
			found .doubt | grep "more child processes failed in $trace.pebt"
		done
	done
	pebt record -q --exact -o again.pebt sh -c "./measured 2000 16 fail | cat"
	exits 0 pebt diff new.pebt again.pebt --object measured
}

test_a_trace_that_was_cut_down_passes_only_against_one_that_was_cut_alike() {
	local side
	exactly base.pebt 20000 16
	exactly new.pebt 40000 16
	for side in base new; do pebt filter -q "$side.pebt" --symbol '!spin' -o "$side-part.pebt"; done
	pebt merge -q new-part.pebt -o copy.pebt
	for side in new-part copy; do
		exits 5 pebt diff base.pebt "$side.pebt" --format json
		same "$(found '"\(.verdict) \(.improvements)"')" "inconclusive []"
		found .doubt | grep "cut down by a selection"
	done
	exits 5 pebt diff base-part.pebt new.pebt
	exits 0 pebt diff base-part.pebt new-part.pebt --object measured
	grep "cut down by a selection, so work that moved" out
	pebt filter -q base.pebt --symbol '!main' -o other-part.pebt
	exits 5 pebt diff other-part.pebt new-part.pebt --object measured
	pebt filter -q new.pebt --symbol '!spin' --invert -o rest.pebt
	pebt merge -q new-part.pebt rest.pebt -o whole.pebt
	is_empty "$(info '.recordings[0].omitted[]' whole.pebt)"
}

test_redaction_keeps_what_tells_runs_apart() {
	local name
	needs_libsodium
	exactly whole.pebt 20000 16
	for name in spin measure; do pebt record -q --exact --within "$name" -o "$name.pebt" ./measured 20000 16; done
	pebt record -q --exact --within spin -o again.pebt ./measured 20000 16
	pebt filter -q whole.pebt --symbol '!spin' -o part.pebt
	exactly other.pebt 20000 16
	for name in spin measure again part other; do pebt redact -q "$name.pebt" -o "safe-$name.pebt"; done
	exits 0 pebt diff safe-spin.pebt safe-again.pebt
	exits 1 pebt diff safe-spin.pebt safe-measure.pebt
	said "recorded within fn_"
	same "$(wc -l <err)" 1
	exits 1 pebt diff safe-other.pebt safe-spin.pebt
	exits 5 pebt diff safe-other.pebt safe-part.pebt
	same "$(info '.recordings[0].within[:3]' safe-spin.pebt)" fn_
}

# sampled TRACE SCRIPT: records a shell with the perf source.
sampled() {
	pebt record --source perf -e cpu-clock:u -o "$1" sh -c "$2" 2>err
}

test_a_process_that_outlives_a_sampled_command_keeps_it_from_passing() {
	needs_source perf
	build measured
	mkfifo gate
	sampled base.pebt './measured 100000000 16 & wait'
	is_empty "$(sed -n /outlived/p err; info '.recordings[0].omitted[]' base.pebt)"
	sampled new.pebt 'cat gate & echo $! >pid; ./measured 10000000 16'
	: >gate
	said "process $(<pid) has outlived the command"
	same "$(info '.recordings[0].omitted[] | "\(.count) \(.what)"' new.pebt)" "1 processes that ran on unrecorded"
	exits 5 pebt diff base.pebt new.pebt --format json
	found .doubt | grep "ran on unrecorded"
}

test_a_run_that_was_attached_to_is_no_whole_run() {
	local target
	needs_source perf
	build measured
	sampled base.pebt 'exec ./measured 2000000000 16'
	./measured 1000000000000 16 &
	target=$!
	pebt record -q --source perf -e cpu-clock:u -o window.pebt -p "$target" sleep 0.1
	pebt record -q --source perf -e cpu-clock:u -o end.pebt -p "$target" sh -c "sleep 0.1; kill $target; tail --pid $target -s 0.02 -f /dev/null"
	pebt info end.pebt | grep "Attached"
	exits 5 pebt diff base.pebt window.pebt --format json
	found .doubt | grep "already running"
	exits 5 pebt diff base.pebt end.pebt --format json
	found .doubt | grep "already running"
}

test_a_server_that_lives_on_after_its_client_passes() {
	local side server
	needs_source perf
	build measured
	./measured 1000000000000 16 &
	server=$!
	for side in base new; do
		# The client ends when the server has used another 50 ticks of CPU time.
		# shellcheck disable=SC2016 # The inner shell expands them.
		pebt record -q --source perf -e cpu-clock:u -o "$side.pebt" -p "$server" -- sh -c '
			ticks() { cut -d " " -f 14 "/proc/$0/stat"; }
			end=$(($(ticks) + 50))
			while [ "$(ticks)" -lt "$end" ]; do sleep 0.01; done' "$server"
	done
	kill "$server"
	exits 0 pebt diff base.pebt new.pebt --threshold 40
}

test_a_function_must_rise_by_a_thousandth_of_the_whole() {
	exactly base.pebt 50000 16
	exactly new.pebt 50000 16 call
	exits 0 pebt diff base.pebt new.pebt --object measured --format json
	same "$(found '[.compared[] | select(.function == "main") | .change > 0.05 and .change < .least_change] | any')" true
}

test_the_exact_recipe_sees_work_inside_libc_and_a_selection_is_not_the_whole() {
	exactly base.pebt 2000 16
	exactly new.pebt 2000 8000
	exits 4 pebt diff base.pebt new.pebt --format json
	same "$(found '[.regressions[] | .object // "whole"] | unique | join(" ")')" "measured whole"
	found '.regressions[0].blame.callee' | grep strlen
	exits 0 pebt diff base.pebt new.pebt --object measured
	same "$(grep -ci 'whole program' out || :)" 0
	grep "only the selection is compared" out
}

# beside_library BUILD-ID FOLDER SAMPLES: 2,000 samples in a program, and so many in a library.
beside_library() {
	{
		event
		build_id=aa01 mmap 1 10 0x1000 4096 0 /bin/program
		build_id=$1 mmap 1 10 0x2000 4096 0 "$2/libx.so.1"
		yes "$(sample 2 10 0x1008)" | head -n 2000 || :
		yes "$(sample 2 10 0x2008)" | head -n "$3" || :
	} | make-perf-data
}

test_a_system_library_is_compared_only_with_the_same_build() {
	beside_library bb01 /usr/lib 1000 >base.data
	beside_library bb01 /usr/lib 2000 >same.data
	beside_library bb02 /usr/lib 1020 >other.data
	beside_library bb02 /usr/lib 2000 >busier.data
	beside_library bb01 /home/build 1000 >own-base.data
	beside_library bb02 /home/build 2000 >own.data
	exits 4 pebt diff base.data same.data
	exits 0 pebt diff base.data other.data --format json
	same "$(found '[.compared[].function] | join(",")')" "[compared code],[unnamed code]"
	found '.caveats[]' | grep "libx.so is not compared"
	exits 5 pebt diff base.data busier.data
	exits 4 pebt diff base.data busier.data --object 'libx*'
	exits 4 pebt diff own-base.data own.data
}

# sampled_gate FOLDER SAMPLES-IN-CHECKSUM [FLAG...]
sampled_gate() {
	build_gate "$1" -Wl,--build-id "${@:3}"
	{
		event
		map_text 1 10 0 "$1/gate"
		yes "$(sample 2 10 "$(address_of "$1/gate" generate)")" | head -n 1000 || :
		yes "$(sample 2 10 "$(address_of "$1/gate" checksum)")" | head -n "$2" || :
	} | make-perf-data >"$1.data"
}

test_the_verdict_tells_changed_code_from_the_same_code_running_slower() {
	local linking
	needs_zydis
	for linking in -pie -no-pie; do
		sampled_gate base 1000 "$linking"
		sampled_gate moved 2000 "$linking" -DREORDERED
		sampled_gate changed 2000 "$linking" -DSLOW
		exits 4 pebt diff base.data moved.data
		same "$(sed -n 2p out)" "The same code ran slower, or more often, in 1 function; moving it can be enough."
		exits 4 pebt diff base.data changed.data
		same "$(sed -n 2p out)" "The code changed in 1 function."
	done
	grep -E '^generate \(gate\) .* \+[0-9.]+% +same' out
	exits 4 pebt diff base.data changed.data --format json
	same "$(found '[.compared[].least_change | . > 0.05 and . < 0.5] | "\(length) \(all)"')" "3 true"
}

test_text_with_no_event_name_compares_with_itself() {
	yes '400010 0x400020/0x400010/P/-/-/1' | head -n 1000 >run.txt || :
	exits 0 pebt diff run.txt run.txt
}

# How large a rise a busy machine lets it see is the benchmark's business.
test_the_interleaved_recipe_names_a_much_longer_loop() {
	local status=0
	needs_source perf
	build_gate base
	build_gate new -DSLOW
	run_example docs/ci.md "Interleaved runs" >/dev/null || status=$?
	grep "^Base: .base-1.pebt.* and 4 more" comment.md
	same "$(page_part report.html page/comparison | jq '.diff.base | length')" 7
	((status == 4)) || grep "as the runs differ" comment.md
	((status != 4)) || grep -m 1 -F '(gate)' comment.md | grep -F 'checksum (gate)` | more time'
}

# splits_raise_no_alarm RECORDING
splits_raise_no_alarm() {
	local seed alarms=0 splits=100
	[[ -z $SANITIZER_CFLAGS ]] || splits=5
	pebt import -q "$1"
	for ((seed = 0; seed < splits; seed++)); do
		remix-trace trace.pebt heads.pebt 1 heads "$seed"
		remix-trace trace.pebt tails.pebt 1 tails "$seed"
		pebt diff -q heads.pebt tails.pebt >out || alarms=$((alarms + 1))
	done
	grep "no clear change in cycles" out
	holds "$alarms <= 1"
}

test_halves_of_a_real_recording_raise_no_alarm() {
	needs_recordings
	splits_raise_no_alarm "$RECORDINGS/autofdo/propeller_sample_1.perfdata1"
}

test_halves_of_an_emulated_recording_raise_no_alarm() {
	emulate run 5003 "$(command -v jq)" -n '[range(3000) | tostring | test("1.*2")] | length' >/dev/null
	splits_raise_no_alarm run.perf.data
}

# program_with FOLDER NAME:SAMPLES...: a trace of a program with those functions, in FOLDER.pebt.
program_with() {
	local item address
	mkdir "$1"
	for item in "${@:2}"; do
		printf '.type "%s", @function\n"%s": ret\n.size "%s", 1\n' "${item%:*}"{,,}
	done >"$1/functions.s"
	"$CC" -shared -nostdlib -Wl,--build-id -o "$1/${file:-program}" "$1/functions.s"
	{
		event
		map_text 1 10 0 "$1/${file:-program}"
		for item in "${@:2}"; do
			address=$(address_of "$1/${file:-program}" "${item%:*}")
			yes "$(sample 2 10 "$address")" | head -n "${item##*:}" || :
		done
	} | make-perf-data | pebt import -q - -o "$1.pebt"
}

test_functions_match_through_suffixes_and_the_others_are_listed() {
	program_with old parse:1000 scan.isra.0:1000 main.run:1000 gone:100
	program_with new fresh:100 main.walk:1000 scan.llvm.123:1000 parse.cold:900 parse:1000
	exits 4 pebt diff old.pebt new.pebt --format json
	same "$(found '[.regressions[].function] | join(",")')" "parse,[whole program]"
	same "$(found '.regressions[0] | "\(.metric) \(.base) \(.new) \(.change_low < 0.9 and .change_high > 0.9)"')" \
		"events 1000000 1900000 true"
	same "$(found '[.new_functions[].function, "/", .vanished_functions[].function] | join(" ")')" \
		"main.walk fresh / main.run gone"
	needs_libsodium
	pebt redact -q old.pebt -o old-safe.pebt
	pebt redact -q new.pebt -o new-safe.pebt
	exits 4 pebt diff old-safe.pebt new-safe.pebt --format json
	same "$(found '"\(.regressions[0].new) \(.new_functions | length)"')" "1900000 2"
}

# twins TRIPS: two files have a static function of one name and code. The second's loops that often.
twins() {
	local file
	needs_source step
	mkdir "$1"
	for file in first second; do
		echo "static void work(int n) { for (volatile int i = 0; i != n; i++); } void $file(int n) { work(n); }" >"$file.c"
	done
	echo "void first(int), second(int); int main(void) { first(90000); second($1); }" >main.c
	"$CC" -g -Wl,--build-id -o "$1/twins" main.c first.c second.c "${@:2}"
	pebt record -q --exact -o "$1.pebt" "$1/twins"
}

test_the_cause_is_in_the_right_one_of_two_equal_static_functions() {
	needs_libdw
	twins 10000
	twins 50000
	exits 4 pebt diff 10000.pebt 50000.pebt --format json
	same "$(found '.regressions[-1].cause | "\(.file | split("/")[-1]) \(.loop | "\(.file | split("/")[-1]) \(.base_trips) \(.new_trips)")"')" \
		"second.c second.c 10000 50000"
}

# Its hottest block has not changed, but has no match by address.
test_no_block_of_unnamed_code_is_blamed_across_builds() {
	twins 10000 -s
	twins 50000 -s
	exits 4 pebt diff 10000.pebt 50000.pebt --format json
	same "$(found '.regressions[0] | "\(.function) \(.cause)"')" "[unnamed code] null"
}

test_a_function_that_only_begins_to_have_one_event_is_not_new() {
	local side sample
	for side in base new; do
		for sample in {1..400}; do
			echo "prog 1/1 1.$sample: 1000 cycles: 1010 busy+0x10 (/x/prog)"
			echo "prog 1/1 1.$sample: 1 page-faults: 2010 faulting+0x10 (/x/prog)"
			[[ $side == base ]] || echo "prog 1/1 1.$sample: 1 page-faults: 1010 busy+0x10 (/x/prog)"
			[[ $side == base ]] || echo "prog 1/1 1.$sample: 1 page-faults: 3010 added+0x10 (/x/prog)"
		done | pebt import -q - -o "$side.pebt"
	done
	exits 4 pebt diff base.pebt new.pebt --format json
	same "$(found '.new_functions[].function')" added
}

test_a_library_matches_whatever_its_version() {
	file=libx.so.1.2 program_with old work:1000
	file=libx.so.1.3 program_with new work:2000
	exits 4 pebt diff old.pebt new.pebt
	grep -F "work (libx.so)" out
}

test_a_branch_is_followed_into_changed_code() {
	local variant wrong
	for variant in old:$PREDICTED new:$MISPREDICTED; do
		wrong=${variant#*:} variant=${variant%:*}
		build_loop "-DSTART=\"$([[ $variant == old ]] || echo 'nop; nop;')\""
		{
			loop_header
			yes "$(stack "back/top/$wrong" "skip/skipped/$PREDICTED")" | head -n 500 || :
		} | make-perf-data | pebt import -q - -o "$variant.pebt"
	done
	exits 4 pebt diff old.pebt new.pebt --format json
	same "$(found '.regressions[0] | "\(.metric) \(.change) \(.cause | "\(.addr) \(.matched_by) \(.base) \(.new)")"')" \
		"mispredict-rate null ${AT[back]} shape 0 1"
}

test_too_few_samples_are_not_green() {
	program_with old work:40
	program_with new work:50
	program_with many work:5000
	exits 5 pebt diff old.pebt new.pebt
	grep "To see 5% takes about [0-9,]*00 samples a side" out
	exits 5 pebt diff many.pebt old.pebt
	exits 5 pebt diff many.pebt many.pebt --pid 99
	exits 4 pebt diff old.pebt many.pebt
	head -c -1 many.pebt >cut.pebt
	exits 3 pebt diff many.pebt cut.pebt
	exits 4 pebt diff old.pebt cut.pebt
}

test_traces_that_cannot_be_compared_are_refused_with_the_reason() {
	program_with old work:500
	file=other program_with renamed work:500
	program_with unrelated play:500
	exits 1 pebt diff old.pebt renamed.pebt
	said "add --rename program=other"
	exits 0 pebt diff old.pebt renamed.pebt --rename program=other
	exits 1 pebt diff old.pebt unrelated.pebt
	said "no function is in both"
	exits 1 pebt diff old.pebt old.pebt --metric cycles
	said "needs timed hardware stacks"
	{ config=1 event && sample 2 10 1; } | make-perf-data >instructions.data
	exits 1 pebt diff old.pebt instructions.data
	said "no event in common: old.pebt has cycles"
	exits 2 pebt diff old.pebt
	exits 2 pebt diff old.pebt old.pebt --threshold much
}

test_another_cpu_model_is_a_warning() {
	local model
	for model in 85 106; do
		{
			event
			echo feature 9 "S:GenuineIntel,6,$model,4"
			yes "$(sample 2 10 1)" | head -n 500 || :
		} | make-perf-data >"$model.data"
	done
	exits 0 pebt diff 85.data 106.data
	grep "other CPU models.*model 85.*model 106" out
}

test_names_stay_text_in_markdown() {
	program_with old 'a|`<b>:500'
	program_with new 'a|`<b>:1000'
	cp new.pebt '@team<i>.pebt'
	truncate -s -1 '@team<i>.pebt'
	exits 4 pebt diff old.pebt '@team<i>.pebt' --format markdown
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	grep -F '| `a\|\x60<b> (program)` | more events |' out
	grep -F -- '- @<!---->team\<i\>.pebt was cut short' out
}

# library_run FILE-NAME SAMPLES
library_run() {
	local number
	event
	mmap 1 10 0x1000 4096 0 "/lib/$1"
	for ((number = 0; number < $2; number++)); do
		sample 2 10 0x1008
	done
}

test_a_library_matches_wherever_its_version_stands() {
	library_run libc-2.31.so 100 | make-perf-data >base.data
	library_run libc.so.6 400 | make-perf-data >new.data
	exits 4 pebt diff base.data new.data --format json
	same "$(found '[.regressions[].object // empty] | unique[]')" libc.so
}

test_what_the_gate_cannot_vouch_for_is_said() {
	{ library_run libc.so 100 && echo record 5 0 8:3 8:1 8:1 "$(trailer 3 10)"; } | make-perf-data >throttled.data
	pebt diff throttled.data throttled.data >out || :
	grep 'throttled throttled.data, so its totals are too low' out
	pebt diff "$SOURCE_DIR"/testdata/golden/perf.pebt{,} >out || :
	grep 'page-faults:u is not compared' out
	exits 1 pebt diff "$SOURCE_DIR"/testdata/golden/{kleen,lbr}.pebt
	said "no event in common"
}

# phases.data has a sample each millisecond. Its first second goes 3:1 to collatz_length and main, the next 0.2 s 1:3, and
# the 0.1 s after those to _start.
record_phases() {
	local ms ips
	needs_x86_64
	"$CC" -O1 -no-pie -Wl,--build-id -o example "$SOURCE_DIR/testdata/programs/example.c"
	ips=("$(address_of example collatz_length)" "$(address_of example main)" "$(address_of example _start)")
	{
		event
		map_text 1000000 10 0 example
		for ((ms = 0; ms < 1300; ms++)); do
			sample $(((ms + 1) * 1000000)) 10 "${ips[ms >= 1200 ? 2 : (ms % 4 == 0) == (ms < 1000)]}"
		done
	} | make-perf-data >phases.data
}

test_two_intervals_of_one_trace_are_compared_by_share() {
	local shares='.regressions[] | "\(.function) \(.metric) \(.base * 1000 | round) \(.new * 1000 | round)"'
	record_phases
	exits 4 pebt diff phases.data --base-time 0-1 --time 1-1.2s --format json
	same "$(found "$shares")" "main share 250 750"
	same "$(found '.base[], .new[] | "\(.time) \(.samples)"' | xargs)" "0-1 1000 1-1.2s 200"
	exits 0 pebt diff phases.data --base-time 0-0.1 --time 0.1-1 --format json
	same "$(found '.regressions + .improvements | length')" 0
	exits 4 pebt diff phases.data phases.data --base-time 0-1 --time 1-1.2s --format json
	same "$(found "$shares")" "main share 250 750"

	exits 4 pebt diff phases.data --time 1.2-1.3s --format json
	same "$(found "$shares")" "_start share 0 1000"
	exits 4 pebt diff phases.data --time 1-1.1,1.1-1.2
	grep -Fx 'Base: phases.data, --time !1-1.1,!1.1-1.2, with 1,100 samples' out
	exits 4 pebt diff phases.data --base-time 0-1
	grep -Fx 'New:  phases.data, --time !0-1, with 300 samples' out

	exits 5 pebt diff phases.data --base-time 0-3ms --time 1.2-1.203
	exits 1 pebt diff phases.data --time 1-2 --metric events
	said "a total grows with their length"
	exits 1 pebt diff "$SOURCE_DIR/testdata/golden/contexts.pebt" --time 0-1
	said "do not say when"
	exits 2 pebt diff phases.data --time '!1-2'
	exits 2 pebt diff phases.data --time 1-2 --invert
	exits 2 pebt diff phases.data --base-time soon
	said "--base-time: 'soon'"
	exits 2 pebt diff phases.data
}

run_tests
