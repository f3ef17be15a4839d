#!/usr/bin/env bash
# Exports, against the addresses that binutils gives and the samples that perf reads.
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

# steady_loop [FLAG...]: a trace of every phase of the loop.
steady_loop() {
	build_loop "$@"
	{ loop_header && every_phase 12; } | make-perf-data | pebt import -q -
}

exported() {
	pebt export -q --to "$@" | sed -E 's/\b[0-9a-f]{6}\b/0x&/g' | labelled
}

test_bolt_gets_each_branch_and_which_ranges_come_from_other_functions() {
	steady_loop
	same "$(exported bolt)" "F top skip 11
F top call 33
f after back 33
F skipped back 11
f leaf return 33
B skip skipped 12 0
B call leaf 36 0
B back top 48 0
B return after 36 0"
	same "$(exported bolt --trace-records)" "T back top skip 11
T back top call 33
R return after back 33
T skip skipped back 11
T call leaf return 33
B skip skipped 1 0
B call leaf 3 0
B back top 4 0
B return after 3 0"
}

# Both ways through the loop are taken equally often, but one is sampled six times as densely.
uneven_periods() {
	local dense
	build_loop
	{
		flags=$((1 << 10)) loop_header
		for dense in {1..6}; do
			period=100 stack back/top skip/skipped/$((dense % 2 ? MISPREDICTED : PREDICTED))
		done
		period=600 stack return/after call/leaf
	} | make-perf-data | pebt import -q -
}

test_counts_are_weighted_by_a_period_that_varies() {
	uneven_periods
	same "$(exported bolt | xargs -d '\n')" \
		"F skipped back 4 f leaf return 4 B skip skipped 4 2 B call leaf 4 0 B back top 4 0 B return after 4 0"
	same "$(exported bolt --trace-records | head -n 2 | xargs)" "T skip skipped back 4 T call leaf return 4"
	same "$(exported llvm | grep : | cut -d : -f 2 | xargs)" "4 4 4 4 4 4"
	# The one IP has all seven samples.
	same "$(exported autofdo | grep : | cut -d : -f 2 | xargs)" "4 4 7 4 4 4 4"
	same "$(pebt export -q --to callgrind | sed -n 's/^\(calls\|jcnd\)=\([0-9]*\).*/\2/p' | xargs)" "4 4"
}

test_llvm_profgen_gets_a_varying_period_as_a_repeat_count() {
	uneven_periods
	same "$(pebt export -q --to perf-script | grep -Ex '[0-9]+' | xargs)" "100 100 100 100 100 100 600"
	same "$(pebt export -q --to perf-script | rows .weight branches - | uniq)" 600
	same "$(pebt export -q --to perf-script --fields period | wc -l)" 8
}

# build_ids_in FILE FLAG...: how many of the two addresses of a range have the file's build-id, for BOLT.
build_ids_in() {
	build_loop "${@:2}"
	mv loop "$1"
	{
		event
		map_text 1 10 0 "$1"
		stack back/top skip/skipped
	} | make-perf-data | pebt export -q --to bolt --object "$1" - | awk '$1 == "F" { print gsub(/:/, "") }'
}

test_bolt_gets_the_build_id_of_a_file_that_it_takes_for_a_shared_object() {
	same "$(build_ids_in fixed.so)" 0
	same "$(build_ids_in dynamic.so -pie)" 0
	same "$(build_ids_in static -pie -Wl,--no-dynamic-linker)" 2
	same "$(build_ids_in plugin -shared)" 2
}

# hybrid_loop P-CORE-NAME E-CORE-NAME: the steady loop, with half of its samples on each core type.
hybrid_loop() {
	id=1 type=4 config=0x20c4 event
	id=2 type=8 config=0xc0c4 event
	map_text 1 10 0 loop
	id=1 every_phase 12
	id=2 every_phase 12
	echo feature 12 4:2 4:0 4:0 "S:cpu_core/$1/" 4:0 "S:cpu_atom/$2/"
	echo feature 16 4:2 4:4 S:cpu_core 4:8 S:cpu_atom
}

test_a_profile_has_the_samples_of_both_core_types() {
	local format
	build_loop
	{ loop_header && every_phase 12 && every_phase 12; } | make-perf-data >plain.data
	hybrid_loop near_taken near_taken | make-perf-data >hybrid.data
	hybrid_loop near_taken another | make-perf-data >unlike.data
	for format in bolt llvm autofdo folded; do
		same "$(exported "$format" hybrid.data)" "$(exported "$format" plain.data)"
		same "$(exported "$format" unlike.data)" "$(exported "$format" hybrid.data --event 'cpu_atom/*')"
	done
}

test_autofdo_has_both_conventions() {
	local segment offset
	needs_program ld.lld
	steady_loop -fuse-ld=lld
	read -r offset segment < <(readelf -lW loop | awk '$1 == "LOAD" && / R E / { print $2, $3 }')
	pebt export -q --to autofdo | grep -x "$(printf '%x->%x:36' $((AT[call] - 0x200000)) $((AT[leaf] - 0x200000)))"
	pebt export -q --to autofdo --file-offsets | grep -x "$(printf %x:11 $((AT[top] - segment + offset)))"
}

test_an_exact_trace_gives_every_range() {
	local entry
	build_loop
	{
		branch_trace_event
		map_text 1 10 0 loop
		for entry in $(four_turns); do
			entry=${entry%/*}
			traced 2 10 "${entry%/*}" "${entry#*/}"
		done
	} | make-perf-data | pebt import -q -
	same "$(exported llvm | head -n 5 | xargs)" "4 top-call:3 after-back:3 skipped-back:1 leaf-return:3"
	exported bolt --trace-records | grep -x "R return after back 3"
	pebt export -q --to perf-data | pebt import -q - -o again.pebt
	same "$(rows .count blocks again.pebt)" "$(rows .count blocks)"
}

test_it_says_which_object_and_event_it_used_and_what_to_run() {
	build_loop
	varied_trace 1 100
	exits 0 pebt export 1.pebt --to llvm -o "it's.txt"
	said "--event chooses another event"
	said "--unsymbolized-profile='it'\\''s.txt' --use-offset=0 --binary=$PWD/loop"
	exits 1 pebt export 1.pebt --to llvm --object library.so
	said "link addresses of /lib/library.so are not known"
	exits 1 pebt export 1.pebt --to llvm --object '*'
	said "one build of one object"
	exits 1 pebt export 1.pebt --to folded -o 1.pebt
	said "would replace the input"
	exits 2 pebt export 1.pebt --to llvm --file-offsets
}

test_a_thin_executable_gets_a_list_of_the_objects_that_have_samples() {
	{
		event
		mmap 1 10 0x1000 4096 0 /bin/thin
		mmap 1 10 0x2000 4096 0 /lib/libwork.so.1
		sample 2 10 0x2008 0x2010/0x2008
	} | make-perf-data >in.data
	exits 1 pebt export in.data --to bolt -o out.pa
	said "the main executable has no samples"
	said /lib/libwork.so.1
	[[ ! -e out.pa ]]
}

test_folded_stacks_come_from_call_chains_and_from_call_stack_lbr() {
	local user=0xfffffffffffffe00
	build_loop
	{
		fields=$((1 << 16 | 1 | 2 | 4 | 1 << 5 | 1 << 8)) event
		map_text 1 10 0 loop
		echo record 9 2 8:1 "8:${AT[leaf]}" 4:10 4:10 8:2 8:7 8:4 "8:$user" "8:${AT[leaf]}" "8:${AT[after]}" "8:$((AT[main] + 9))"
		echo record 9 2 8:1 "8:${AT[top]}" 4:10 4:10 8:2 8:5 8:1 "8:${AT[top]}"
	} | make-perf-data >chains.data
	same "$(pebt export -q --to folded chains.data)" $'loop 5\nmain;loop;leaf 7'
	{
		filter=$((1 << 11 | 1)) event
		map_text 1 10 0 loop
		ip=${AT[leaf]} stack call/leaf main/loop
	} | make-perf-data >calls.data
	same "$(pebt export -q --to folded calls.data)" "main;loop;leaf 1000"
}

test_a_name_cannot_forge_a_frame_or_a_count() {
	{
		event
		mmap 1 10 0x1000 4096 0 $'[a;b\e'
		sample 2 10 0x1008
	} | make-perf-data >in.data
	same "$(pebt export -q --to folded in.data)" '[a:b\x1b 1000'
}

test_folded_has_the_totals_of_hot_with_any_selection() {
	build_loop
	varied_trace 1 200
	set -- 1.pebt --event cycles --symbol 'l*' --cpu 1-3
	same "$(pebt export -q --to folded "$@")" "$(rows '"\(.symbol) \(.events)"' hot "$@" | sort)"
}

test_perf_script_imports_back() {
	local kept='{ip, object, offset, branches}'
	build_loop
	varied_trace 1 100
	{ event && map_text 1 10 0x10000000 loop && sample 2 10 $((AT[top] + 0x10000000)); } | make-perf-data >moved.data
	varied_trace 2 10
	set -- 1.pebt moved.data 2.pebt
	pebt export -q --to perf-script "$@" >text
	cmp <(samples "$kept | tojson" text | sort) <(samples "$kept | tojson" "$@" | sort)
	same "$(grep -c /loop text)" 3
	kept='{ip, object, offset, branches, event, time, pid, tid, cpu, period}'
	cmp <(pebt export -q --to perf-script --fields all 1.pebt | samples "$kept | tojson" -) <(samples "$kept | tojson" 1.pebt)
}

test_perf_data_imports_back_from_a_file_or_a_pipe_with_any_selection() {
	build_loop
	varied_trace 1 100
	pebt export -q --to perf-data 1.pebt -o file.data
	cmp <(all_samples file.data) <(all_samples 1.pebt)
	cmp <(pebt export -q --to perf-data <(cat 1.pebt) | all_samples -) <(all_samples 1.pebt)
	pebt export -q --to perf-data 1.pebt --pid 11 --time 0.2- -o part.data
	cmp <(all_samples part.data) <(all_samples 1.pebt --pid 11 --time 0.2-)
	same "$(grep -ac alpha part.data || :)" 0
	same "$(rows .symbol hot part.data --binary loop | sort)" "$(rows .symbol hot 1.pebt --pid 11 --time 0.2- | sort)"
}

test_perf_keeps_recordings_with_equal_pids_apart() {
	needs_program perf
	for name in first second; do
		{
			event
			exec_of 1 10 "$name"
			mmap 1 10 0x1000 4096 0 "/bin/$name"
			sample 2 10 0x1008
		} | make-perf-data >"$name.data"
	done
	pebt export -q --to perf-data first.data second.data -o both.data
	same "$(perf script -f -i both.data -F comm,ip,dso | xargs)" "first 1008 (/bin/first) second 1008 (/bin/second)"
}

# survives_the_trip FILE BRANCHES
survives_the_trip() {
	local fields=comm,pid,tid,time,period,ip,sym,symoff,dso
	needs_program perf
	(($2 == 0)) || fields+=,brstack
	script() { perf script -f -i "$1" --ns --no-itrace -F "$fields" 2>/dev/null | sed 's/  */ /g' | sort; }
	script "$RECORDINGS/$1" >expected || : >expected
	[[ -s expected ]] || skip "$(perf version) cannot read it"
	# perf calls every branch of an instruction trace predicted.
	[[ $1 != *@(perf-kernel.data|branch_stack_hw_index) ]] || sed -i 's|/P/|/-/|g' expected
	pebt import -q --embed none "$RECORDINGS/$1"
	pebt export -q --to perf-data -o file.data
	script file.data | diff - expected
	pebt export -q --to perf-data | script - | diff - expected
	pebt export -q --to perf-script --fields all >text
	cmp <(samples '[.ip, .time, .pid, .branches[].from] | tojson' text | sort) \
		<(samples '[.ip, .time, .pid, .branches[].from] | tojson' | sort)
}

if [[ -f $RECORDINGS/INDEX.tsv ]]; then
	while read -r file entries; do
		run_case "$file survives the trip back to perf" survives_the_trip "$file" "$entries"
	done < <(awk -F '\t' 'NR > 1 && $7 !~ /LBR-text/ { print $1, $3 }' "$RECORDINGS/INDEX.tsv")
fi

test_the_loss_of_the_software_mark_is_said() {
	exits 0 pebt export --to perf-data "$SOURCE_DIR/testdata/golden/step.pebt" -o step.data
	said "software-made"
}

test_side_band_in_chunks_before_the_first_sample_reaches_perf() {
	{ printf 'PERF_RECORD_LOST lost 1%.0s\n' {1..70000} && echo 'prog 7/7 1.1: 5 cycles: 400010'; } | pebt import -q -
	same "$(pebt export -q --to perf-data | info .lost -)" 70000
}

run_tests
