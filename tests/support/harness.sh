# shellcheck shell=bash
# Runs every function of a script whose name starts with test_, each in an empty directory, and
# reports them in the Test Anything Protocol. `make check` sets BUILD_DIR and SOURCE_DIR.
# With CASE=TEXT, only the cases that have that text in their names are run.

: "${BUILD_DIR:?}" "${SOURCE_DIR:?}" "${CC:=cc}"
PATH=$BUILD_DIR:$BUILD_DIR/tests:$PATH
export LC_ALL=C
shopt -s extglob
unset DEBUGINFOD_URLS
export RECORDINGS=${PEBT_RECORDINGS:-$SOURCE_DIR/../shared/recordings}
readonly SKIPPED=77

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	printf '%s\n' "$*" >"$CASE_DIR/skip-reason"
	exit "$SKIPPED"
}

# seeds COUNT: a third as many under the sanitizers, which are that much slower.
seeds() {
	seq 1 $((${#SANITIZER_CFLAGS} ? 3 : 1)) "$1"
}

# The shell ignores a failure inside "$(...)" that is an argument, so run_case's trap leaves a file.
check_substitutions() {
	[[ ! -e $CASE_DIR/failed-command ]] || fail "line ${BASH_LINENO[1]}: $(<"$CASE_DIR/failed-command")"
}

# is_empty TEXT
is_empty() {
	check_substitutions
	[[ -z $1 ]] || fail "line ${BASH_LINENO[0]}: expected nothing, but got:"$'\n'"$1"
}

# same ACTUAL EXPECTED: two commands that print nothing prove nothing, so that fails too.
same() {
	check_substitutions
	[[ $1$2 ]] || fail "line ${BASH_LINENO[0]}: both sides are empty"
	[[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: expected:"$'\n'"$2"$'\n'"but got:"$'\n'"$1"
}

# holds EXPRESSION, in the shell's arithmetic
holds() {
	check_substitutions
	(($1)) || fail "line ${BASH_LINENO[0]}: not true: $1"
}

# exits STATUS COMMAND...: leaves the command's output in the files out and err.
exits() {
	local expected=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	((status == expected)) || fail "line ${BASH_LINENO[0]}: $*: status $status, not $expected: $(<err)"
}

# said TEXT: the last command run by `exits` wrote it to standard error.
said() {
	grep -qF -- "$1" err || fail "line ${BASH_LINENO[0]}: '$1' is not in: $(<err)"
}

needs_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

needs_recordings() {
	[[ -f $RECORDINGS/INDEX.tsv ]] || skip "the public recordings are not here (set PEBT_RECORDINGS)"
}

needs_libsodium() {
	[[ $HAVE_LIBSODIUM == yes ]] || skip "this build has no libsodium"
}

# eventually COMMAND...: waits until it succeeds, for as long as a very busy machine may need.
eventually() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "line ${BASH_LINENO[0]}: never came true: $*"
		sleep 0.02
	done
}

# needs_source perf|step|auto. It never asks pebt, whose faults would then pass as skips.
needs_source() {
	if [[ $1 == step ]]; then
		[[ $(uname -m) == x86_64 && $HAVE_ZYDIS == yes ]] || skip "this build has no step source"
		allows ptrace || skip "ptrace is not allowed"
	else
		allows timer || skip "perf_event_open is not allowed"
	fi
}

needs_no_pmu() {
	! compgen -G '/sys/bus/event_source/devices/@(cpu|arm)*' >/dev/null || skip "this machine has a PMU"
}

# info FILTER TRACE...
info() {
	pebt info -q --format json "${@:2}" | jq -r "$1"
}

# samples FILTER TRACE...
samples() {
	pebt dump -q --format json "${@:2}" | jq -r "select(.type == \"sample\") | $1"
}

# rows FILTER COMMAND ARGUMENT...
rows() {
	pebt "${@:2}" -q --format json | jq -r ".[] | $1"
}

# run_case NAME COMMAND...
run_case() {
	local name=$1 status
	shift
	[[ $name == *"${CASE:-}"* ]] || return 0
	CASE_DIR=$(mktemp -d "$BUILD_DIR/case-XXXXXX")
	mkdir "$CASE_DIR/work"
	(
		set -eEu -o pipefail
		trap 'echo "line $LINENO: $BASH_COMMAND: status $?" | tee "$CASE_DIR/failed-command" >&2' ERR
		cd "$CASE_DIR/work"
		export XDG_STATE_HOME=$CASE_DIR/state PERF_BUILDID_DIR=$CASE_DIR/perf-cache PEBT_REDACTION_KEY=
		"$@"
	) >"$CASE_DIR/log" 2>&1 </dev/null
	status=$?
	CASES=$((${CASES:-0} + 1))
	if ((status == 0)); then
		echo "ok $CASES - $name"
	elif ((status == SKIPPED)) && [[ -f $CASE_DIR/skip-reason ]]; then
		echo "ok $CASES - $name # SKIP $(<"$CASE_DIR/skip-reason")"
	else
		echo "not ok $CASES - $name"
		head -n 40 "$CASE_DIR/log" | cut -c -300 | sed 's/^/# /'
	fi
	rm -rf "$CASE_DIR"
}

run_tests() {
	local function name
	for function in $(compgen -A function test_); do
		name=${function#test_}
		run_case "${name//_/ }" "$function"
	done
	echo "1..${CASES:-0}"
}
