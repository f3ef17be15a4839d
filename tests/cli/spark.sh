#!/usr/bin/env bash
# docs/fleet.md from end to end, with two Spark workers. They are slow to start, so it is one case.
# PEBT_FLEET_SIZES="1 1000" adds a case for each of those numbers of traces.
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
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

export fleet=$FLEET

needs_spark() {
	[[ -z $SANITIZER_CFLAGS ]] || skip "Spark is slow to start, and parquet.sh runs the export under the sanitizers"
	needs_consumer duckdb spark-submit java
}

# Real runs, and made-up ones with mispredicts and two events. One is there twice, and one in two parts.
make_traces() {
	local run
	mkdir -p traces/rack
	cp "$SOURCE_DIR/tests/programs/optimisable.c" program.c
	mkdir last
	clang -O1 -Wl,--build-id -o last/program program.c
	pebt record -q --exact -o traces/last.pebt last/program >/dev/null
	run_example docs/fleet.md Record
	for run in 1 2 3 4; do
		pebt record -q --source step -c $((run * 200 + 1)) -o "traces/run-$run.pebt" ./program >/dev/null
	done
	pebt record -q --exact -o traces/exact.pebt ./program >/dev/null
	build_loop
	for run in 1 2 3; do
		varied_trace "$run" 80
	done
	mv 1.pebt 2.pebt traces
	cp traces/1.pebt traces/rack/again.pebt
	pebt filter -q 3.pebt --cpu 0 -o traces/part.pebt
	pebt filter -q 3.pebt --cpu 0 --invert -o traces/rest.pebt
}

add_damaged_traces() {
	varied_trace 4 80
	head -c -9 4.pebt >traces/rack/cut.pebt
	cp 4.pebt traces/rack/flipped.pebt
	printf 'no such bytes' | dd of=traces/rack/flipped.pebt bs=1 seek=$(($(wc -c <4.pebt) / 2)) conv=notrunc status=none
	echo "not a trace" >traces/rack/notes.pebt
}

# is_as_in_duckdb VIEW COLUMNS
is_as_in_duckdb() {
	same "$(sql data "SELECT $2 FROM 'answers/$1/*.parquet' ORDER BY ALL")" "$(sql data "SELECT $2 FROM $1 ORDER BY ALL")"
}

profiles_are_those_of_export() {
	local id object event kind
	while IFS=$'\t' read -r id object event _; do
		for kind in bolt llvm; do
			pebt export -q traces/*.pebt --to "$kind" --object "$object" --event "$event" | cmp - "data/profiles/$id.$kind"
		done
	done < <(tail -n +2 data/profiles/index.tsv)
	same "$(cut -f 2 data/profiles/index.tsv | grep -cE '/(program|loop|libc.so.6)$')" 4
}

test_the_manual_goes_from_many_traces_to_an_optimised_binary() {
	needs_spark
	needs_consumer clang-19 perf2bolt llvm-profgen
	needs_source step
	make_traces
	run_example docs/fleet.md Export 2>log
	run_example docs/fleet.md "Ask with DuckDB" >answers 2>log
	holds "$(grep -cw hot answers) >= 3"
	rm -r data

	add_damaged_traces
	exits 3 with_spark run_example docs/fleet.md "Scale up with Spark"
	grep -h "skipped.*cut.pebt.*cut short" out err
	same "$(grep -oE '[a-z]+\.pebt' data/skipped.txt | uniq | xargs)" "cut.pebt flipped.pebt notes.pebt"
	same "$(busy_workers)" 2
	views_agree spark data traces/*.pebt
	is_as_in_duckdb functions_by_cpu "event, object_name, symbol, cpu_model, samples, hosts, round(share, 9)"
	is_as_in_duckdb release_changes "event, object_name, symbol, old_samples, new_samples, round(change, 9)"
	holds "$(sql data "SELECT count(change) FROM 'answers/release_changes/*.parquet'") > 3"
	same "$(stat -c %a data/profiles data/answers | uniq)" 700
	profiles_are_those_of_export

	run_example docs/fleet.md Optimise &>log
	# The exact trace has one range in the PLT's header, which BOLT does not disassemble.
	grep -E 'traces mismatching disassembled function contents: [01]( |$)' log
	grep -E '[1-9][0-9]* out of [0-9]+ functions .* have non-empty execution profile' log
	same "$(./program.bolt)" "$(./program)"
	same "$(./program.pgo)" "$(./program)"
	clang -O2 -gdwarf-4 -fprofile-sample-use=profile.prof -S -emit-llvm -o - program.c | grep branch_weights
}

# agrees_on COUNT
agrees_on() {
	needs_spark
	build_loop
	make_fleet "$1"
	exits 0 with_spark run_example docs/fleet.md "Scale up with Spark"
	same "$(find data/recordings -type f | wc -l)" "$1"
	views_agree spark data traces/*
}

for count in ${PEBT_FLEET_SIZES:-}; do
	run_case "Spark has the counts of the commands on a fleet of $count" agrees_on "$count"
done

run_tests
