#!/usr/bin/env bash
# Reading the threads, regions and totals of exact traces.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/engines.sh
. "$SOURCE_DIR/tests/support/engines.sh"

readonly GOLDEN=$SOURCE_DIR/testdata/golden

# record_nested TRACE ARGUMENT [OPTION...]: see the program for its true counts.
record_nested() {
	needs_source step
	build nested -pthread
	exits 0 pebt record --exact -o "$1" "${@:3}" ./nested "$2"
}

with_regions() {
	record_nested "$1" "${2:-all}" --within outer --within inner --within other
}

# regions ARGUMENT...
regions() {
	rows '"\(.region) \(.parent) \(.entries) \(.events) \(.total_events)"' hot --by region "$@" | sort
}

# total ARGUMENT...
total() {
	rows .events hot "$@" | jq -s add
}

readonly ALL_REGIONS='inner null 5 5010 5010
inner outer 4 4008 4008
other null 1 3 3
outer null 2 6 4014'

test_exact_counts_are_by_thread() {
	local tid
	record_nested trace.pebt all
	same "$(rows '"\(.comm) \(.events)"' hot --by thread --symbol inner)" $'helper 5010\nnested 4008'
	tid=$(rows 'select(.comm == "helper").tid' hot --by thread)
	same "$(total --tid "$tid" --symbol inner) $(total --comm helper --symbol inner)" "5010 5010"
	same "$(total --by thread)" "$(total)"
	same "$(rows .count branches --tid "$tid" --symbol inner --kind conditional)" $((5 * 499))
}

test_the_counts_of_an_older_trace_have_no_threads() {
	exits 1 pebt hot --by thread "$GOLDEN/counted.pebt"
	said "of whole processes"
	exits 1 pebt hot --tid 1 "$GOLDEN/counted.pebt"
	said "of whole processes"
	exits 1 pebt hot --by region "$GOLDEN/counted.pebt"
	said "no regions"
}

test_each_region_has_its_counts_and_entries() {
	with_regions trace.pebt
	same "$(regions)" "$ALL_REGIONS"
	pebt info | grep -x '  Region      inner in outer: 4 entries'
	same "$(info '.recordings[0].regions | .[map(select(.parent))[0].parent].name')" outer
	same "$(samples 'select(.ip and .region == "other") | .repeat' | xargs)" "1 1 1"
	same "$(samples 'select(.region == "outer") | .calls // empty' | jq -s add)" 2
}

test_a_selection_takes_a_region_with_those_nested_in_it() {
	with_regions trace.pebt
	same "$(total --region outer) $(total --region 'o*r') $(total --region inner)" "4014 4017 9018"
	same "$(total --region 'outer,!inner') $(total --region '!outer') $(total --region outer --invert)" "6 5013 5013"
	same "$(rows '"\(.symbol) \(.total_events)"' hot --children --region outer)" $'outer 4014\ninner 4008'
	exits 1 pebt hot --region absent
}

test_a_selection_of_code_takes_the_contexts_of_its_functions() {
	record_nested trace.pebt all
	pebt filter -q --symbol inner -o part.pebt
	same "$(samples 'select(.calls) | .repeat' part.pebt | jq -s add)" 9018
}

test_parts_merge_back_and_recordings_keep_their_own_regions() {
	with_regions trace.pebt
	pebt filter -q --region outer -o in.pebt
	pebt filter -q --region outer --invert -o out.pebt
	same "$(regions in.pebt)" "$(grep outer <<<"$ALL_REGIONS")"
	pebt merge -q in.pebt out.pebt -o whole.pebt
	same "$(regions whole.pebt)" "$ALL_REGIONS"
	record_nested second.pebt all --within other
	pebt merge -q second.pebt trace.pebt -o both.pebt
	same "$(regions both.pebt --recording 0) / $(regions both.pebt --recording 1)" "other null 1 3 3 / $ALL_REGIONS"
}

test_redaction_gives_regions_the_pseudonyms_of_their_functions() {
	needs_libsodium
	with_regions trace.pebt
	pebt redact -q -o safe.pebt
	is_empty "$({ pebt info --format json safe.pebt && pebt dump safe.pebt; } | sed -En '/inner|outer/p')"
	same "$(regions safe.pebt | cut -d ' ' -f 3- | sort)" "$(cut -d ' ' -f 3- <<<"$ALL_REGIONS" | sort)"
	same "$(total safe.pebt --region "$(rows 'select(.events == 6).symbol' hot safe.pebt)")" 4014
}

test_runs_whose_regions_differ_do_not_pass() {
	with_regions base.pebt
	with_regions again.pebt
	with_regions new.pebt fewer
	exits 0 pebt diff base.pebt again.pebt
	exits 5 pebt diff base.pebt new.pebt
	grep -F "new.pebt lacks the region other" out
	exits 5 pebt diff new.pebt base.pebt
	exits 0 pebt diff base.pebt new.pebt --region outer
}

test_exact_counts_are_not_called_samples() {
	local words
	with_regions trace.pebt
	said "wrote the counts of 9,027 instructions"
	same "$(info .instructions)" 9027
	for words in info verify hot "hot --by thread" "hot --by region" "hot --children" "diff trace.pebt trace.pebt" "merge -o copy.pebt"; do
		# shellcheck disable=SC2086 # They are several words.
		pebt $words >shown 2>&1
		grep -F 9,027 shown
		is_empty "$(sed -n '/[Ss]ample/p' shown)"
	done
	for words in folded pprof firefox callgrind; do
		exits 0 pebt export --to "$words" -o exported
		said "used the counts of 9027 instructions"
	done
}

test_the_contexts_of_an_ordered_trace_are_no_second_total() {
	record_nested trace.pebt all --ordered
	same "$(rows .event hot --by thread | uniq)" taken-branches
	exits 0 pebt diff trace.pebt trace.pebt --format json
	same "$(jq -r '.compared[].event' out | uniq)" taken-branches
	pebt export -q --to perf-data -o perf.data
	same "$(info .samples perf.data)" "$(info .branches)"
}

test_the_data_set_has_each_instruction_once_with_its_region() {
	needs_program duckdb
	with_regions trace.pebt
	pebt export -q --to parquet -o tables
	same "$(duckdb -list -noheader -c "SELECT region, sum(period) FROM 'tables/samples/*.parquet' GROUP BY ALL ORDER BY 1" | xargs)" \
		"inner|9018 other|3 outer|6"
}

run_tests
