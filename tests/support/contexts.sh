# shellcheck shell=bash
# For tests of the callers and regions in exact traces.

# record_case CASE [OPTION...]: of tests/programs/contexts.c.
record_case() {
	needs_source step
	build contexts -pthread
	exits 0 pebt record --exact "${@:2}" ./contexts "$1"
	same "$(info .lost)" 0
}

# chains_of PATTERN: `CALLS INSTRUCTIONS OUTER;...;FUNCTION` for each chain. The C library is left out.
chains_of() {
	pebt dump -q --symbolize --format json | jq -r --arg name "$1" '
		select(.type == "sample" and .ip == null and (.callchain[0].symbol // "" | test("^(" + $name + ")$")))
		| "\(.calls) \(.repeat) \([.callchain[] | select((.object // "" | test("/(libc|ld-)[^/]*$") | not) and
			(.symbol | IN("_start", "main", "run_case") | not)).symbol] | reverse | join(";"))"' |
		awk '{ calls[$3] += $1; instructions[$3] += $2 } END { for (chain in calls) print calls[chain], instructions[chain], chain }' |
		sort -k 3
}

# `CALLS CALLERS`. It fails unless each call has its true number of instructions.
calls_of_work() {
	chains_of '(also_)?work' | awk '{ sub(/;[a-z_]*work$/, "", $3); print $1, $3; if ($2 != 1002 * $1) exit 1 }'
}
