#!/usr/bin/env bash
# The Parquet data set, as DuckDB reads it.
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
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"
# shellcheck source=tests/support/engines.sh
. "$SOURCE_DIR/tests/support/engines.sh"

readonly GOLDEN=$SOURCE_DIR/testdata/golden

# export_to FOLDER ARGUMENT...
export_to() {
	pebt export -q --to parquet -o "$@"
}

# has_the_rows_of COMMAND ARGUMENT...: in ./data, with every field of the command's JSON but `successors`.
has_the_rows_of() {
	local addresses='.*addr$|^start$|^end$'
	# Ratios are compared to four places, cut where no simple fraction lies.
	# shellcheck disable=SC2016 # These are jq's variables.
	local fields_of='.[] | [.[$names[0][]] | if type == "number" then . * 1e4 + 0.4321 | floor else . end] | tojson'
	if ! pebt "$@" -q --format json >expected.json 2>err; then
		said "to show"
		echo '[]' >expected.json
	fi
	jq '.[0] // {} | del(.successors) | keys' expected.json >names.json
	sql data "COPY (SELECT COLUMNS(lambda name: NOT regexp_matches(name, '$addresses')),
		printf('0x%x', COLUMNS('$addresses')) AS '\\0' FROM $1) TO '$PWD/ours.json' (ARRAY)"
	diff <(jq -r --slurpfile names names.json "$fields_of" expected.json | sort) \
		<(jq -r --slurpfile names names.json "$fields_of" ours.json | sort)
}

# has_the_tables_of ARGUMENT...
has_the_tables_of() {
	needs_consumer duckdb
	export_to data "$@"
	has_the_rows_of branches "$@"
	has_the_rows_of blocks "$@"
	same "$(of_duckdb data hot_functions)" "$(of_commands hot_functions "$@")"
}

has_the_tables_of_recording() {
	needs_recordings
	has_the_tables_of "$RECORDINGS/$1"
}

for name in step counted exact perf-data; do
	run_case "the tables of $name are those of the commands" has_the_tables_of "$GOLDEN/$name.pebt"
done
for name in autofdo/test.lbr perf_data_converter/perf.data.branch-3.8 simpleperf/perf_with_add_counter.data; do
	run_case "the tables of $name are those of the commands" has_the_tables_of_recording "$name"
done

test_a_selection_gives_the_rows_that_it_gives_in_the_commands() {
	build_loop
	varied_trace 1 200
	has_the_tables_of 1.pebt --symbol leaf --cpu 1-3
	same "$(sql data "SELECT selected, lost FROM recordings")" "true null"
}

test_a_sample_has_the_fields_of_dump() {
	needs_consumer duckdb
	build_loop
	varied_trace 1 200
	export_to data 1.pebt
	same "$(sql data "SELECT event, time, pid, tid, cpu, comm, privilege, period, latency, object FROM samples")" \
		"$(samples '"\(.event) \(.time) \(.pid) \(.tid) \(.cpu) \(.comm) \(.privilege) \(.period) \(.latency) \(.object)"' 1.pebt)"
	same "$(sql data "SELECT DISTINCT recording, host, build_id, printf('0x%x', addr) FROM samples WHERE symbol = 'leaf'")" \
		"$(info '.recordings[0].id' 1.pebt) host-1 $(build_id_of loop) ${AT[leaf]}"
	same "$(sql data "SELECT DISTINCT cpu_model, data_address, level, software_made FROM samples")" "null null null false"
}

test_a_sample_has_the_line_that_addr2line_gives() {
	needs_consumer duckdb
	needs_libdw
	build optimisable -g -no-pie
	record_in optimisable "$(address_of optimisable work)"
	export_to data in.data
	same "$(sql data "SELECT file || ':' || line FROM samples")" "$(addr2line -e optimisable "$(address_of optimisable work)")"
}

# Three row groups, with runs of every length, nulls among values, and differences of every width.
test_any_numbers_survive_with_true_statistics() {
	needs_consumer duckdb
	awk 'BEGIN {
		for (srand(1); n < 250000; n++) {
			if (rand() < 1 / (1 + n % 70)) pid = 1 + int(rand() * 300)
			ip = sprintf("%d%03x%04x%04x%04x", 1 + rand() * 9, rand() * 4095, rand() * 65535, rand() * 65535, rand() * 65535)
			printf "c%d %d/%d %d.%06d: %d cycles: %s\n", pid, pid, pid, 1 + n / 1000, n % 1000 * 1000,
				rand() < 0.1 ? 0 : 1 + rand() * 2 ^ (n / 1000 % 31), substr(ip, 1, 4 + int(n / 100) % 13)
		}
	}' >script
	export_to data script
	sql data "SELECT printf('%s %d/%d %d.%06d: %d cycles: %x', comm, pid, tid, time // 1000000000, time // 1000 % 1000000,
		coalesce(period, 0), addr) FROM samples" | diff - script
	same "$(sql data "SELECT count(DISTINCT row_group_id), min(compression), max(compression) FROM parquet_metadata('samples/*.parquet')")" "3 ZSTD ZSTD"
	same "$(sql data "SELECT path_in_schema, stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata('samples/*.parquet')
		WHERE row_group_id = 2 AND path_in_schema IN ('addr', 'comm', 'period') ORDER BY 1")" \
		"$(for column in addr comm period; do
			sql data "SELECT '$column', min($column), max($column), count(*) - count($column) FROM (FROM samples OFFSET 2 * 122880)"
		done)"
}

test_traces_that_were_exported_apart_form_one_data_set() {
	local seed
	needs_consumer duckdb
	build_loop
	for seed in 1 2 3; do
		varied_trace "$seed" 60
		export_to data "$seed.pebt"
	done
	views_agree duckdb data {1,2,3}.pebt
	same "$(sql data "SELECT host, samples, complete FROM recordings ORDER BY 1" | xargs)" "host-1 60 true host-2 60 true host-3 60 true"
}

test_duckdb_has_the_counts_of_the_commands_on_a_thousand_traces() {
	[[ -z $SANITIZER_CFLAGS ]] || skip "sanitized programs are too slow to start so often"
	needs_consumer duckdb
	build_loop
	make_fleet 1000
	export_to data traces/*
	same "$(sql data "SELECT count(DISTINCT recording) FROM samples")" 1000
	views_agree duckdb data traces/*
}

test_blocks_that_only_one_recording_splits_add_up() {
	needs_consumer duckdb
	build_loop
	{ loop_header && every_phase 12; } | make-perf-data >whole.data
	# The second instruction of the body is the target of no branch in the code.
	AT[inside]=0x$(objdump -d --start-address="${AT[body]}" loop | awk '/^ +[0-9a-f]+:/ && ++seen == 2 { print $1 }' | tr -d :)
	{ loop_header && stack call/leaf return/inside; } | make-perf-data >split.data
	export_to data whole.data split.data
	same "$(sql data "SELECT count(*) FROM blocks WHERE start < $((AT[inside])) AND blocks.end > $((AT[inside]))")" 1
	views_agree duckdb data whole.data split.data
}

test_a_recording_has_the_same_files_however_it_comes() {
	build_loop
	varied_trace 1 60
	varied_trace 2 60
	export_to apart 1.pebt
	export_to apart - < <(cat 2.pebt)
	same "$(find apart -type f | wc -l)" 10
	cp -r apart twice
	exits 0 pebt export --to parquet -o twice 2.pebt 1.pebt 1.pebt
	said "in place of the earlier rows of 2 recordings"
	diff -r apart twice
	pebt merge -q 1.pebt 2.pebt -o - | export_to merged -
	diff -r apart merged
	pebt filter -q 1.pebt --cpu 0 -o part.pebt
	pebt filter -q 1.pebt --cpu 0 --invert -o rest.pebt
	export_to parts part.pebt 2.pebt rest.pebt
	diff -r apart/samples parts/samples
	export_to one 1.pebt 2.pebt --recording host-2
	same "$(ls one/samples)" "$(info '.recordings[0].id' 2.pebt).parquet"
}

test_a_name_of_any_bytes_is_valid_text() {
	needs_consumer duckdb
	{
		event
		exec_of 1 10 $'\xff\xc0caf\xc3\xa9\e'
		build_id=0102030405060708000000000000000000000000 mmap 1 10 0x1000 4096 0 "/$(printf 'x%.0s' {1..999})"
		sample 2 10 0x1008
	} | make-perf-data >in.data
	export_to data in.data
	same "$(sql data "SELECT comm, length(object), build_id, symbol, line FROM samples")" '\xff\xc0café\x1b 1000 0102030405060708 null null'
	same "$(sql data "SELECT count(*) FROM blocks")" 0
}

test_software_made_rows_say_so() {
	local table
	needs_consumer duckdb
	export_to data "$GOLDEN/step.pebt"
	for table in samples branches blocks ranges recordings; do
		same "$(sql data "SELECT DISTINCT software_made FROM $table")" true
	done
}

test_the_rest_of_a_damaged_trace_is_exported_and_marked() {
	random-trace 4 3000 1 whole.pebt >/dev/null
	head -c "$(($(wc -c <whole.pebt) * 2 / 3))" whole.pebt >cut.pebt
	head -c 20 whole.pebt >stump.pebt
	exits 3 pebt export --to parquet -o data stump.pebt "$GOLDEN/step.pebt"
	said stump.pebt
	exits 3 pebt export --to parquet -o data cut.pebt
	said "cut short"
	needs_consumer duckdb
	same "$(sql data "SELECT complete, sum(samples) FROM recordings GROUP BY 1 ORDER BY 1" | xargs)" \
		"false $(info .samples cut.pebt || :) true $(info .samples "$GOLDEN/step.pebt")"
}

test_its_files_are_complete_or_absent_and_no_more_open_than_their_trace() {
	local id
	install -m 600 "$GOLDEN/step.pebt" private.pebt
	install -m 644 "$GOLDEN/exact.pebt" public.pebt
	umask 022
	export_to data private.pebt public.pebt
	id=$(info '.recordings[0].id' private.pebt)
	same "$(stat -c %a data/*/"$id.parquet" | uniq)" 600
	same "$(stat -c %a data/*/"$(info '.recordings[0].id' public.pebt).parquet" | uniq)" 644

	cp private.pebt "data/blocks/$id.parquet"
	exits 1 pebt export --to parquet -o data "data/blocks/$id.parquet"
	said "would replace the input"
	exits 1 bash -c "trap '' XFSZ; ulimit -f 1; pebt export --to parquet -o full private.pebt"
	said "cannot write"
	is_empty "$(find full -type f)"
	exits 1 pebt export --to parquet -o private.pebt public.pebt
	said "private.pebt/samples: cannot make the folder"
	exits 2 pebt export --to parquet private.pebt
}

test_running_out_of_memory_leaves_each_file_right_or_absent() {
	local number status
	[[ -z $SANITIZER_CFLAGS ]] || skip "the sanitizers have an allocator of their own"
	"$CC" -shared -fPIC -o failing.so "$SOURCE_DIR/tests/programs/failing_malloc.c"
	export_to expected --threads 1 "$GOLDEN/perf-data.pebt"
	for ((number = 0; ; number++)); do
		status=0
		FAIL_AT=$number LD_PRELOAD=./failing.so pebt export -q --to parquet -o "$number" --threads 1 "$GOLDEN/perf-data.pebt" 2>err || status=$?
		[[ ! -e none-failed ]] || break
		if ((status == 0)); then
			diff -r expected "$number"
		elif ((status != 1)) || [[ $(<err) != *memory* ]]; then
			fail "allocation $number gave status $status: $(<err)"
		elif compgen -G "$number/*/*" >/dev/null; then
			is_empty "$(diff -r expected "$number" | sed '/^Only in expected/d' || :)"
		fi
	done
	holds "$number > 100"
}

test_one_function_by_cpu_model() {
	local model
	needs_consumer duckdb
	build_loop
	for model in 1 3; do
		{
			loop_header
			echo feature 8 "S:Model-$model"
			period=$model sample 2 10 "${AT[leaf]}"
			period=1 sample 3 10 "${AT[top]}"
		} | make-perf-data | export_to data -
	done
	same "$(sql data "SELECT cpu_model, share FROM functions_by_cpu WHERE symbol = 'leaf' ORDER BY 1" | xargs)" "Model-1 0.5 Model-3 0.75"
}

test_this_release_against_the_last() {
	local turns
	needs_consumer duckdb
	needs_source step
	for turns in 64 16 2; do
		sed "s/turn % 16/turn % $turns/" "$SOURCE_DIR/tests/programs/optimisable.c" | "$CC" -O1 -Wl,--build-id -o program -x c -
		pebt record -q --exact -o "$turns.pebt" ./program >/dev/null
	done
	export_to data {2,64,16}.pebt
	same "$(sql data "SELECT build_id FROM releases WHERE object_name = 'program' AND age = 0")" "$(build_id_of program)"
	# 2,000 turns, of which one in 16 and then one in 2 calls it.
	same "$(sql data "SELECT new_samples / old_samples, change > 0 FROM release_changes WHERE symbol = 'rare'")" "8.0 true"
	same "$(sql data "SELECT DISTINCT old_share, change FROM release_changes WHERE object_name LIKE 'ld-%'")" "null null"
}

run_tests
