#!/usr/bin/env bash
# What a trace carries of its binaries.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

steady_loop() {
	build_loop
	{
		loop_header
		every_phase 12
	} | make-perf-data >in.data
}

carried() {
	info '.embedded | "\(.functions) \(.code_bytes > 0)"' "$@"
}

test_the_option_chooses_how_much_and_both_commands_say() {
	steady_loop
	exits 0 pebt import in.data
	said "code of 2 functions"
	pebt info | grep "Carries .* code of 2 functions"
	same "$(carried)" "2 true"
	pebt import -q in.data --embed symbols
	same "$(carried)" "2 false"
	pebt import -q in.data --embed none
	same "$(carried)" "0 false"
}

test_only_the_sampled_functions_of_a_large_binary_are_carried() {
	local number
	for number in {1..2000}; do
		echo "int function_$number(int x) { return x * $number + 1; }"
	done >large.c
	"$CC" -g -shared -Wl,--build-id -o large large.c
	{
		event
		map_text 1 10 0 large
		for number in {1..10}; do
			sample 2 10 "$(address_of large "function_${number}00")"
		done
	} | make-perf-data >in.data
	pebt import -q in.data
	same "$(info .embedded.functions)" 10
	holds "$(info .embedded.code_bytes) < 500 && $(wc -c <trace.pebt) < 2500"
	reference-decoder trace.pebt | cmp - <(list-trace trace.pebt 1)
}

test_embedding_later_equals_embedding_at_once() {
	steady_loop
	pebt import -q in.data -o at-once.pebt
	mv loop elsewhere
	exits 0 pebt import in.data -o bare.pebt
	said "found no symbols for loop"
	exits 0 pebt embed bare.pebt --binary elsewhere -o later.pebt
	rm elsewhere
	cmp <(list-trace later.pebt 1) <(list-trace at-once.pebt 1)
}

test_embedding_again_keeps_what_is_there_and_can_take_the_code_out() {
	steady_loop
	pebt import -q in.data
	pebt embed -q -o again.pebt
	rm loop
	pebt embed -q -o kept.pebt
	cmp <(list-trace again.pebt 1) <(list-trace trace.pebt 1)
	cmp <(list-trace kept.pebt 1) <(list-trace trace.pebt 1)
	pebt embed -q --embed symbols -o shared.pebt
	same "$(carried shared.pebt)" "2 false"
	exits 0 pebt embed shared.pebt -o wanting.pebt
	said "found no code for loop"
}

test_embedding_copies_every_record() {
	random-trace 3 2000 1 t.pebt >expected
	pebt embed -q t.pebt -o copy.pebt
	cmp <(list-trace copy.pebt 1 | grep -E '^(sample|sideband|recording|cpu|event)' | sort) \
		<(grep -E '^(sample|sideband|recording|cpu|event)' expected | sort)
	exits 1 pebt embed t.pebt -o t.pebt
	said "would replace the input"
	exits 2 pebt embed t.pebt
}

test_a_copy_of_a_cut_trace_says_that_it_is_partial() {
	random-trace 2 500 1 t.pebt >/dev/null
	head -c -100 t.pebt >cut.pebt
	exits 3 pebt embed cut.pebt -o copy.pebt
	exits 3 pebt info copy.pebt
}

test_a_debug_file_names_what_was_embedded_without_names() {
	steady_loop
	objcopy --only-keep-debug loop loop.debug
	strip loop
	pebt import -q in.data
	rm loop
	same "$(rows .symbol blocks | sort -u)" null
	same "$(rows .symbol blocks --binary loop.debug | sort -u | xargs)" "leaf loop"
	pebt embed -q --binary loop.debug -o named.pebt
	same "$(rows '"\(.symbol) \(.split)"' blocks named.pebt | sort -u | xargs)" "leaf code loop code"
}

test_two_builds_with_no_build_id_at_one_path_stay_apart() {
	local level
	for level in 0 1; do
		build two_functions -o program -no-pie "-O$level" -Wl,--build-id=none
		{
			event
			map_text "$level" 10 0 program
			sample 2 10 "$(address_of program callee)"
			((level == 0)) || sample 3 10 "$(address_of program callee)"
		} | make-perf-data | pebt import -q - -o "$level.pebt"
	done
	same "$(rows '"\(.symbol) \(.samples)"' hot 0.pebt 1.pebt | xargs)" "callee 2 callee 1"
	pebt info 0.pebt | grep unverified
}

run_tests
