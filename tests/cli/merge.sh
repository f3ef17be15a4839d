#!/usr/bin/env bash
# Many traces as one.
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

branch_totals() {
	rows '"\(.event)/\(.from_object)/\(.from_addr)/\(.to_addr) \(.count) \(.weight) \(.mispredicts // 0)"' branches "$@"
}

sum_by_first_word() {
	awk '{ count[$1] += $2; weight[$1] += $3; wrong[$1] += $4 }
		END { for (key in count) print key, count[key], weight[key], wrong[key] }' | sort
}

three_traces() {
	build_loop
	varied_trace 1 100
	varied_trace 2 150
	varied_trace 3 50
}

# one_branch BASE FLAGS: a trace of one branch in /bin/program.
one_branch() {
	{
		event
		build_id=${build_id:-aa01} mmap 1 10 "$1" 4096 0 /bin/program
		sample 2 10 $(($1 + 8)) "$(($1 + 16))/$(($1 + 8))/$2"
	} | make-perf-data | pebt import -q - -o -
}

test_a_part_that_was_cut_marks_the_merge_in_either_order() {
	build_loop
	varied 1 40 | make-perf-data pipe >whole.data
	pebt import -q whole.data -o whole.pebt
	head -c -20 whole.data | exits 3 pebt import - -o cut.pebt
	exits 3 pebt merge whole.pebt cut.pebt -o 1.pebt
	exits 3 pebt merge cut.pebt whole.pebt -o 2.pebt
	exits 3 pebt info 1.pebt
	exits 3 pebt info 2.pebt
}

test_the_branches_of_a_merge_are_the_sum_over_its_inputs() {
	three_traces
	pebt merge -q {1..3}.pebt -o all.pebt
	for trace in {1..3}.pebt; do branch_totals "$trace"; done | sum_by_first_word >expected
	branch_totals all.pebt | sort | cmp - expected
	branch_totals {1..3}.pebt | sort | cmp - expected
	same "$(rows .event branches all.pebt | sort -u | xargs)" "cycles instructions"
}

test_merging_is_associative() {
	three_traces
	pebt filter -q 1.pebt --cpu 0-1 -o 4.pebt
	pebt filter -q 1.pebt --cpu 2-3 -o 5.pebt
	pebt merge -q 4.pebt 2.pebt 3.pebt 5.pebt -o flat.pebt
	pebt merge -q 4.pebt 2.pebt -o left.pebt
	pebt merge -q 3.pebt 5.pebt -o right.pebt
	pebt merge -q left.pebt right.pebt -o tree.pebt
	cmp <(list-trace flat.pebt 1) <(list-trace tree.pebt 1)
}

test_each_recording_keeps_its_header_and_its_processes() {
	three_traces
	pebt merge -q {1..3}.pebt -o all.pebt
	same "$(info '.recordings[] | "\(.host) \(.samples)"' all.pebt | xargs)" "host-1 100 host-2 150 host-3 50"
	cmp <(all_samples all.pebt --recording host-2 --pid 10) <(all_samples 2.pebt --pid 10)
}

test_parts_of_a_recording_are_reunited() {
	three_traces
	pebt filter -q 2.pebt --time -1 -o early.pebt
	pebt filter -q 2.pebt --time 1- -o late.pebt
	exits 0 pebt merge late.pebt early.pebt -o again.pebt
	same "$(grep -c 'left out' err || :) $(info '.recordings | length' again.pebt)" "0 1"
	cmp <(pebt dump again.pebt) <(pebt dump 2.pebt)
}

test_a_sample_that_is_in_two_inputs_counts_once_in_every_command() {
	three_traces
	pebt filter -q 2.pebt --time 1- -o late.pebt
	pebt filter -q 2.pebt --cpu 0-2 -o most.pebt
	pebt filter -q 2.pebt --cpu 2-3 -o rest.pebt
	exits 0 pebt merge 2.pebt late.pebt -o twice.pebt
	said "left out 50 samples that another input has too"
	cmp <(pebt dump twice.pebt) <(pebt dump 2.pebt)
	set -- most.pebt late.pebt rest.pebt
	same "$(info .samples "$@") $(all_samples "$@" | wc -l)" "150 150"
	cmp <(branch_totals "$@" | sort) <(branch_totals 2.pebt | sort)
	cmp <(pebt hot -q "$@" --pid 10 --format csv | sort) <(pebt hot -q 2.pebt --pid 10 --format csv | sort)
	cmp <(pebt export -q --to folded -e cycles "$@") <(pebt export -q --to folded -e cycles 2.pebt)
}

test_equal_samples_within_one_input_all_count() {
	{ event && sample 5 10 0x1000 && sample 5 10 0x1000 && sample 5 10 0x1000; } | make-perf-data >in.data
	same "$(info .samples in.data in.data)" 3
}

test_samples_count_once_in_a_trace_too_long_to_remember() {
	three_traces
	remix-trace 2.pebt long.pebt 4000
	pebt filter -q long.pebt --cpu 0-1 -o half.pebt
	same "$(info .samples half.pebt long.pebt)" 600000
}

test_overlaps_that_cannot_be_counted_once_are_refused() {
	three_traces
	pebt filter -q 2.pebt --one-in 10 -o thin.pebt
	exits 1 pebt merge 2.pebt thin.pebt -o both.pebt
	said "thin.pebt: it shares samples with another input, and --one-in"
	printf '400010 0x400020/0x400010/P/-/-/1\n' >untimed.txt
	exits 1 pebt branches untimed.txt untimed.txt
	said "no times to tell"
	[[ ! -e both.pebt ]]
}

test_one_branch_at_two_bases_with_different_mispredicts_is_one_row() {
	one_branch 0x10000 "$MISPREDICTED" >a.pebt
	one_branch 0x50000 "$PREDICTED" >b.pebt
	pebt merge -q a.pebt b.pebt -o both.pebt
	same "$(rows '"\(.count) \(.mispredicts)"' branches both.pebt)" "2 1"
}

test_two_builds_at_one_path_stay_apart() {
	one_branch 0x10000 0 >a.pebt
	build_id=bb02 one_branch 0x10000 0 >b.pebt
	pebt merge -q a.pebt b.pebt -o both.pebt
	same "$(rows .count branches both.pebt | xargs)" "1 1"
}

test_a_cut_input_is_named_and_its_readable_part_is_used() {
	three_traces
	head -c -70 2.pebt >cut.pebt
	exits 3 pebt merge 1.pebt cut.pebt 3.pebt -o all.pebt
	said cut.pebt
	same "$(info '"\(.samples) \(.complete)"' all.pebt || :)" "300 false"
}

test_a_thousand_overlapping_inputs_need_few_open_files() {
	local number
	one_branch 0x10000 0 >seed.pebt
	for number in {1..10}; do
		tee "$number"-{1..100}.pebt <seed.pebt >/dev/null
	done
	printf '%s\r\n' "# The fleet" [0-9]*.pebt "" >list
	(ulimit -n 32 && pebt merge -q --files-from list -o all.pebt)
	same "$(rows .count branches all.pebt)" 1
	same "$(grep -oUaP '\xd1\x5aDATA' all.pebt | wc -l)" 1
}

test_inputs_may_be_pipes_and_foreign_files_and_need_no_temporary_folder() {
	three_traces
	varied 2 150 | make-perf-data >2.data
	pebt merge -q {1..3}.pebt -o expected.pebt
	TMPDIR=/proc/none pebt merge -q - 2.data <(cat 3.pebt) -o all.pebt <1.pebt
	cmp <(list-trace all.pebt 1) <(list-trace expected.pebt 1)
}

test_the_code_of_a_program_with_no_build_id_is_held_once_for_all_its_traces() {
	local copy
	needs_zydis
	needs_source step
	build deterministic -Wl,--build-id=none
	for copy in 1 2 3; do
		pebt record -q --exact -o $copy.pebt ./deterministic >/dev/null
	done
	same "$(info .embedded {1..3}.pebt)" "$(info .embedded 1.pebt)"
	rm deterministic
	same "$(rows '.count * 3' blocks 3.pebt --symbol main | xargs)" "$(rows .count blocks {1..3}.pebt --symbol main | xargs)"
}

# --level has every record encoded again.
test_large_chunks_are_passed_on_whole_with_the_same_result() {
	local kind
	wide-trace wide.pebt branches 140000
	remix-trace wide.pebt branches.pebt 1 id 4
	wide-trace wide.pebt mappings 17000
	remix-trace wide.pebt mappings.pebt 1 id 2
	random-trace 4 300 1 small.pebt >/dev/null
	for kind in copied "encoded --level 1"; do
		# shellcheck disable=SC2086 # It may have an option.
		pebt merge -q small.pebt branches.pebt mappings.pebt -o $kind
	done
	pebt verify -q copied >/dev/null
	cmp <(list-trace copied 1 | sort) <(list-trace encoded 1 | sort)
	cmp <(reference-decoder copied | sort) <(list-trace copied 1 | sort)
	holds "$(wc -c <copied) != $(wc -c <encoded)"
}

test_the_bytes_do_not_depend_on_the_threads() {
	random-trace 4 3000 1 a.pebt >/dev/null
	random-trace 5 3000 1 b.pebt >/dev/null
	cmp <(pebt merge -q a.pebt b.pebt a.pebt --threads 1 -o -) <(pebt merge -q a.pebt b.pebt a.pebt --threads 6 -o -)
}

run_tests
