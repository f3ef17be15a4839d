# shellcheck shell=bash
# Recordings of tests/programs/flows.c.
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# record_flows OPTION...: 1,000 rounds, into flows.pebt.
record_flows() {
	needs_zydis
	needs_source step
	build flows -g "${optimise:--O1}"
	pebt record -q "$@" -o flows.pebt ./flows 1000
}

# Into flows.perf.data, with stacks of 32.
emulate_flows() {
	build flows -g
	emulate flows 101 ./flows 20000
}

# near ACTUAL EXPECTED SHARE-OF-EXPECTED
near() {
	check_substitutions
	awk -v a="$1" -v b="$2" -v share="$3" 'BEGIN { exit !(a != "" && a - b <= share * b && b - a <= share * b) }' ||
		fail "line ${BASH_LINENO[0]}: '$1' is not within $3 of $2"
}

line_with() {
	grep -nF -- "$1" "$SOURCE_DIR/tests/programs/flows.c" | cut -d : -f 1
}
