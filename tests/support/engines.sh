# shellcheck shell=bash
# Runs DuckDB and Spark on a data set, and lists their answers as the commands' are listed.

readonly FLEET=$SOURCE_DIR/fleet
# Last, so that their Python does not hide the system's. tests/support/fetch-engines fills that folder.
PATH=$PATH:${PEBT_ENGINES:-$BUILD_DIR/engines}/bin

# sql FOLDER QUERY: the rows, as words. A null is the word null, as jq prints it.
sql() {
	(cd "$1" && cat "$FLEET"/{duckdb,questions}.sql - <<<"$2" | duckdb -no-init -bail -list -noheader -separator ' ' -nullvalue null)
}

# views_agree ENGINE FOLDER ARGUMENT...: with the commands, on those arguments.
views_agree() {
	local view
	for view in hot_functions hot_branches hot_blocks; do
		of_commands "$view" "${@:3}" >expected
		holds "$(wc -l <expected) > 0"
		"of_$1" "$2" "$view" | diff expected -
	done
}

# make_fleet COUNT: in ./traces, once ./loop is built. Up to ten differ, and the rest are those under other ids.
make_fleet() {
	local number seed
	mkdir -p traces
	for ((number = 0; number < $1; number++)); do
		seed=$((number % 10 + 1))
		[[ -e $seed.pebt ]] || varied_trace "$seed" $((20 + seed))
		remix-trace "$seed.pebt" "traces/$number.pebt" 1 id $((number / 10))
	done
}

# with_spark COMMAND...: its spark-submit gets two workers, and listens on the loopback address only.
with_spark() {
	local settings=$PWD/spark-settings short_lived="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	mkdir -p "$settings"
	cat >"$settings/spark-defaults.conf" <<-END
		spark.master local-cluster[2,1,1024]
		spark.driver.host 127.0.0.1
		spark.driver.bindAddress 127.0.0.1
		spark.ui.enabled false
		spark.master.rest.enabled false
		spark.local.dir $settings
		spark.driver.extraJavaOptions $short_lived
		spark.executor.extraJavaOptions $short_lived
		spark.sql.shuffle.partitions 2
		spark.eventLog.enabled true
		spark.eventLog.compress false
		spark.eventLog.dir $settings
	END
	# Spark is found by the Python that it was installed with.
	SPARK_CONF_DIR=$settings SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_SCALA_VERSION=2.13 \
		PYSPARK_PYTHON=$(dirname "$(command -v spark-submit)")/python3 "$@"
}

# How many of the workers have finished a task.
busy_workers() {
	cat spark-settings/eventlog*/events* | jq -r 'select(.Event == "SparkListenerTaskEnd")."Task Info"."Executor ID"' | sort -u | wc -l
}

# of_commands VIEW TRACE...: the counts that a view of questions.sql must have.
of_commands() {
	case $1 in
	hot_functions)
		pebt hot -q --no-inline --format json "${@:2}" | jq -r 'map(.object |= (. // "null" | sub(".*/"; ""))) |
			group_by(.event, .object, .symbol)[] |
			"\(.[0] | "\(.event) \(.object) \(.symbol)") \(map(.samples) | add) \(map(.events) | add)"' ;;
	hot_branches)
		pebt branches -q --format json "${@:2}" |
			jq -r '.[] | "\(.event) \(.from_addr) \(.from_symbol) \(.to_addr) \(.to_symbol) \(.count) \(.weight) \(.mispredicts)"' ;;
	hot_blocks)
		pebt blocks -q --format json "${@:2}" | jq -r '.[] | "\(.event) \(.start) \(.end) \(.symbol) \(.count) \(.weight)"' ;;
	esac | sort
}

# of_duckdb FOLDER VIEW [TABLE]: the same, from DuckDB, or from a table in which Spark has saved the view.
of_duckdb() {
	local -A columns=(
		[hot_functions]="object_name, symbol, samples, events"
		[hot_branches]="address(from_addr), from_symbol, address(to_addr), to_symbol, count, weight, mispredicts"
		[hot_blocks]="address(start), address(t.end), symbol, count, weight"
	)
	sql "$1" "CREATE MACRO address(a) AS printf('0x%x', a::UBIGINT); SELECT event, ${columns[$2]} FROM ${3:-$2} AS t" | sort
}

# of_spark FOLDER VIEW
of_spark() {
	of_duckdb "$1" "$2" "'answers/$2/*.parquet'"
}
