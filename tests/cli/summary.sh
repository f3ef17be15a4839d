#!/usr/bin/env bash
# `pebt summary`, and a change of trip count as the cause of a regression.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/flows.sh
. "$SOURCE_DIR/tests/support/flows.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

# every_command_runs ARGUMENT...
every_command_runs() {
	local command
	rows .command summary "$@" --top 0 >commands
	[[ -s commands ]]
	while read -r command; do
		[[ $(bash -c "$command -q") ]] || fail "$command shows nothing"
	done <commands
}

test_the_findings_have_the_figures_and_lines_of_the_other_commands() {
	needs_libdw
	record_flows --exact
	same "$(rows .kind summary flows.pebt | wc -l)" 5
	same "$(rows '"\(.kind) \(.symbol) \(.share)"' summary flows.pebt --top 2)" \
		"$(rows '"hot \(.symbol) \(.share)"' hot flows.pebt --top 1)
$(rows '"loop \(.symbol) \(.share)"' loops three_hundred flows.pebt)"
	same "$(rows 'select(.kind == "loop") | "\(.line) \(.evidence | test("300.0 trips"))"' summary flows.pebt --top 2)" \
		"$(rows .line loops three_hundred flows.pebt) true"
	cp flows.pebt "it's a.pebt"
	every_command_runs "it's a.pebt"
}

test_a_suggested_command_reads_the_same_samples() {
	local count command
	emulate_flows
	echo flows.perf.data >list
	every_command_runs --files-from list --one-in 2 --comm '!no such' --mispredicted --no-inline --full-names --binary flows --sysroot /
	cp flows.perf.data ./-dash
	every_command_runs --files-from <(echo -dash)
	rows 'select(.kind == "mispredicts") | "\(.count) \(.command)"' summary --files-from list --one-in 2 >found
	read -r count command <found
	near "$(bash -c "$command -q --format json" | jq '.[0].mispredicts')" "$count" 0
}

test_emulated_stacks_give_a_costly_mispredict() {
	emulate_flows
	near "$(rows 'select(.kind == "mispredicts") | .count' summary flows.perf.data | head -n 1)" \
		"$(rows .mispredicts branches flows.perf.data --sort mispredict-cost --top 1)" 0
	every_command_runs flows.perf.data
}

test_an_indirect_call_with_one_usual_target_is_found() {
	record_flows --exact
	pebt filter -q flows.pebt --symbol main,often,seldom -o main.pebt
	rows 'select(.kind == "target") | .evidence' summary main.pebt | grep -q "goes to often 90% of the time"
}

# samples_at COUNT IP
samples_at() {
	local left
	for ((left = $1; left > 0; left--)); do
		sample 2 10 "$2"
	done
}

# with_callers COUNT OFFSET CALLER: samples in `work`, as perf script prints them. A caller of 0 differs in each.
with_callers() {
	local left
	for ((left = $1; left > 0; left--)); do
		printf 'server 10/11 %d.%03d: 1000000 cpu-clock:\n' $((5 + ++ms / 1000)) $((ms % 1000))
		printf '\t%x %s+0x%x (/x/prog)\n' $((${work_start:-0x1000} + $2)) "${work:-work}" "$2" $((0x9000 + ($3 ? $3 : left))) main $(($3 ? $3 : left))
		echo
	done
}

test_a_findings_place_is_its_hottest_instruction() {
	local ms=0
	{
		work=usual work_start=0x2000 with_callers 2000 4 1
		with_callers 3 16 1
		with_callers 90 32 0
		work=usual work_start=0x2000 with_callers 2000 4 1
	} >samples.txt
	pebt import -q samples.txt
	same "$(rows 'select(.symbol == "work") | "\(.kind) \(.offset)"' summary)" "stall 32"
	same "$(rows '"\(.kind) \(.offset)"' summary work --time 2-2.1)" "hot 32"
}

test_each_kind_comes_before_a_second_of_any() {
	emulate_flows
	rows .kind summary flows.perf.data --top 0 >kinds
	holds "$(sort -u kinds | wc -l) > 2 && $(wc -l <kinds) > $(sort -u kinds | wc -l)"
	same "$(head -n "$(sort -u kinds | wc -l)" kinds | sort)" "$(sort -u kinds)"
}

test_a_share_is_given_with_the_line_that_has_it() {
	needs_source step
	needs_libdw
	mkdir -p include/c++
	cat >include/c++/library.h <<-'END'
		static volatile long sum;
		#define STEP sum += i;
		static inline __attribute__((always_inline)) void inlined(long i) { STEP STEP }
		__attribute__((noinline)) void called(long n) { for (long i = 0; i < n; i++) { STEP STEP } }
	END
	{
		echo '#include "include/c++/library.h"'
		echo '__attribute__((noinline)) void mine(void) { for (long i = 0; i < 400000; i++) inlined(i); }'
		echo '__attribute__((noinline)) void flat(long i) {'
		printf 'STEP\n%.0s' {1..40}
		echo '} int main(void) { mine(); called(400000); for (int i = 0; i < 9000; i++) flat(i); }'
	} >own.c
	"$CC" -O1 -g "$PWD/own.c" -o own
	pebt record -q --exact ./own
	evidence() { rows 'select(.kind == "hot") | .evidence' summary "$1" | sed 's/.*instructions//'; }
	same "$(evidence mine)" "; 100% of that is at own.c:2."
	same "$(evidence called)" "; 100% of that is at library.h:4; 100% of that is in calls from own.c:44."
	same "$(evidence flat)" .
}

test_nothing_is_found_in_too_few_samples() {
	{ event && mmap 1 10 0x1000 0x1000 0 /program && samples_at 29 0x1010; } | make-perf-data >in.data
	exits 1 pebt summary in.data
	said "no findings"
	{ event && mmap 1 10 0x1000 0x1000 0 /program && samples_at 30 0x1010; } | make-perf-data >in.data
	same "$(rows '"\(.kind) \(.count)"' summary in.data)" "hot 30"
	every_command_runs in.data
}

test_an_object_with_no_symbols_is_not_called_a_function() {
	{ event && mmap 1 10 0x1000 0x1000 0 /program && samples_at 30 0x1010 && samples_at 20 0x1800; } | make-perf-data >in.data
	same "$(rows '"\(.symbol) \(.offset) \(.evidence)"' summary in.data)" \
		"null null The code of program that is in no known function has 100.0% of cycles, in 50 samples."
	same "$(pebt summary -q in.data | sed -n 1p)" "1. hot: (program)"
}

test_a_recording_of_chrome_without_its_files_has_no_function_and_no_loop() {
	needs_recordings
	rows .evidence summary "$RECORDINGS/perf_data_converter/perf.data.branch-3.8" --top 0 >evidence
	grep -q "^The code of chrome that is in no known function has 58.6% of cycles" evidence
	same "$(grep -cE '^The (function|loop)' evidence || :)" 0
}

test_the_mispredicts_of_a_branch_with_many_targets_are_one_finding() {
	local turn
	{
		event
		for turn in {0..79}; do
			sample 2 10 0x1000 "0x1100/$((0x2000 + turn % 8 * 16))/$MISPREDICTED" "0x1020/0x10f0/$((turn % 2 ? PREDICTED : MISPREDICTED))"
		done
	} | make-perf-data >in.data
	same "$(rows 'select(.kind == "mispredicts") | .evidence' summary in.data | grep -o '(.*)' | xargs)" "(80 seen, over 8 targets) (40 seen)"
}

test_false_sharing_is_found_with_its_field() {
	local counters thread found=$((2 | 2 << 5 | 0x40 << 5 | 0x10 << 19))
	needs_libdw
	build structs -g -no-pie -Wl,--build-id
	counters=$(address_of structs counters)
	{
		fields=$((USUAL_FIELDS | 8 | 1 << 14 | 1 << 15)) event
		map_text 1 10 0 structs
		for thread in 0 1; do
			tid=$((11 + thread)) data_address=$((counters + 8 * thread)) tail="8:$((200 - thread)) 8:$found" \
				samples_at 40 "$(address_of structs main)"
		done
	} | make-perf-data >in.data
	rows .evidence summary in.data >evidence
	grep -q "^False sharing of the cache line of counters.by_first_thread has 100.0%" evidence
	grep -q "^Accesses to counters.by_first_thread have 50.1%" evidence
	every_command_runs in.data --no-inline
}

# changed_flows NAME SED-SCRIPT OPTION...: records NAME.pebt.
changed_flows() {
	needs_zydis
	needs_libdw
	needs_source step
	mkdir "$1"
	sed "$2" "$SOURCE_DIR/tests/programs/flows.c" >"$1/flows.c"
	"$CC" -O1 -g -o "$1/flows" "$1/flows.c"
	pebt record -q "${@:3}" -o "$1.pebt" "$1/flows" "${rounds:-1000}"
}

# loop_of FUNCTION
loop_of() {
	jq -r --arg name "$1" '[.regressions[] | select(.function == $name)][0].cause.loop |
		if . then "\(.line) \(.base_trips | round) \(.new_trips | round)" else "none" end' out
}

test_diff_names_the_loop_whose_trips_changed() {
	changed_flows base '' --exact
	changed_flows new 's/nested(3, 4)/nested(9, 4)/; s/forty(40)/forty(50)/; s/five(5);/five(5), five(5);/' --exact
	exits 4 pebt diff base.pebt new.pebt --format json
	same "$(loop_of forty | cut -d ' ' -f 2-)" "40 50"
	same "$(loop_of nested)" "$(line_with 'i < outer') 3 9"
	jq -e '.regressions[] | select(.function == "five")' out >/dev/null
	same "$(loop_of five)" none
}

test_diff_matches_a_loop_in_changed_code() {
	changed_flows base '' --exact
	changed_flows new '/^OPAQUE void forty/,/^}/s/i < trips/i < 3 * trips/' --exact
	exits 4 pebt diff base.pebt new.pebt --format json
	same "$(loop_of forty | cut -d ' ' -f 2-)" "40 120"
	exits 4 pebt diff base.pebt new.pebt
	grep -q "went from 40.0 to 120.0 trips" out
}

run_tests
