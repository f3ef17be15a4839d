#!/usr/bin/env bash
# Traces that are safe to share.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly DATA_ADDRESS=0x5ec2e75ec2e7 REGISTER=0x7e9157e27e9157e2

# Every private thing has the word SECRET, and the name of its kind.
secret_trace() {
	local fields=$((USUAL_FIELDS | 1 << 3 | 1 << 18)) program=SECRET-directories/SECRET-files
	needs_x86_64
	mkdir SECRET-directories
	echo 'int SECRET_symbols(void) { __asm__(".ascii \"SECRET-code\""); return 0; }' >"$program.c"
	"$CC" -g -shared -Wl,--build-id -o "$program" "$program.c"
	set -- "$(address_of "$program" SECRET_symbols)"
	{
		registers=1 event
		echo feature 3 S:SECRET-host
		echo feature 11 4:2 S:perf S:SECRET-command
		exec_of 1 10 SECRET-comms
		map_text 1 10 0 "$program"
		for time in 2 3 4; do
			data_address=$DATA_ADDRESS tail="8:2 8:$REGISTER" sample "$time" 10 "$1" "$(($1 + 1))/$1/1"
		done
	} | make-perf-data | pebt import -q -
}

# The kinds whose markers are in the bytes of a trace, once those are decompressed.
secrets_in() {
	{
		edit-trace unpack <"$1" | { grep -aoP 'SECRET.\K(host|comm(and|s)|directories|files|symbols|code)' || :; }
		pebt dump "$1" | sed -n "s/.*$DATA_ADDRESS.*/data/p; s/.*$REGISTER.*/registers/p"
	} | sort -u | xargs
}

counts() {
	rows '"\(.count) \(.weight) \(.mispredicts) \(.from_addr) \(.to_addr)"' branches "$1"
	rows '"\(.samples) \(.events) \(.addr)"' hot "$1"
}

test_no_marker_survives_and_no_count_changes() {
	secret_trace
	same "$(secrets_in trace.pebt)" "code command comms data directories files host registers symbols"
	exits 0 pebt redact -o safe.pebt
	said "removed: the host name and kernel release, the command line, process names"
	said "remains: code addresses"
	same "$(secrets_in safe.pebt)" ""
	same "$(counts safe.pebt)" "$(counts trace.pebt)"
}

test_each_kind_can_be_kept_alone() {
	local kind
	secret_trace
	for kind in host command comms directories files symbols code registers data; do
		pebt redact -q --keep "$kind" -o safe.pebt
		same "$(secrets_in safe.pebt)" "$kind"
	done
	exits 2 pebt redact --keep everything -o safe.pebt
}

test_pseudonyms_are_stable_unless_the_salt_differs() {
	secret_trace
	name() { pebt redact -q -o - "$@" | rows '"\(.object) \(.symbol)"' hot -; }
	[[ $(name) =~ ^file_[0-9a-f]+\ fn_[0-9a-f]+$ ]]
	same "$(name --time 1ns-)" "$(name)"
	[[ $(name --salt pepper) != "$(name)" ]]
}

test_probes_and_breakpoints_are_not_named() {
	printf 'prog 7/7 1.1: 5 %s: 400010\n' mem:0x5ec2e7:w acme:SECRET uops_retired.all:upp | pebt import -q -
	names() { pebt redact -q -o - "$@" | samples '.event | sub("_[0-9a-f]{12}$"; "")' - | xargs; }
	same "$(names)" "probe probe uops_retired.all:upp"
	same "$(names --keep symbols)" "probe acme:SECRET uops_retired.all:upp"
	same "$(names --keep symbols,data)" "mem:0x5ec2e7:w acme:SECRET uops_retired.all:upp"
}

test_chunks_and_columns_of_a_later_version_are_left_out() {
	secret_trace
	edit-trace chunk NOTE SECRET-note <trace.pebt | edit-trace column note SECRET-note >later.pebt
	grep -qa SECRET-note later.pebt
	exits 0 pebt redact later.pebt -o safe.pebt
	said "left out 1 chunk"
	same "$(edit-trace unpack <safe.pebt | grep -ac SECRET || :)" 0
}

run_tests
