#!/usr/bin/env bash
# Traces that are safe to share.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/page.sh
. "$SOURCE_DIR/tests/support/page.sh"
# shellcheck source=tests/support/repository.sh
. "$SOURCE_DIR/tests/support/repository.sh"

readonly DATA_ADDRESS=0x5ec2e75ec2e7 REGISTER=0x7e9157e27e9157e2

# Every private thing has the word SECRET, and the name of its kind.
secret_trace() {
	local fields=$((USUAL_FIELDS | 1 << 3 | 1 << 18)) program=SECRET-directories/SECRET-files
	needs_x86_64
	needs_libsodium
	mkdir SECRET-directories
	echo 'static inline __attribute__((always_inline)) void SECRET_symbols_inlined(void) { __asm__(".ascii \"SECRET-code\""); }
		int SECRET_symbols(void) { SECRET_symbols_inlined(); return 0; }' >"$program.c"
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
	} | make-perf-data | pebt import -q - --binary "$program"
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
	is_empty "$(secrets_in safe.pebt)"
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

test_the_commit_and_labels_stay_only_on_request() {
	local kept='.recordings[0] | "\(.commit != null) \(.commit_time != null) \(.labels | length)"'
	needs_source step
	needs_libsodium
	new_repository
	pebt record -q --exact --label customer=SECRET true
	exits 0 pebt redact -o safe.pebt
	said "the commit, labels"
	same "$(info "$kept" safe.pebt)" "false false 0"
	same "$(edit-trace unpack <safe.pebt | grep -ac -e SECRET -e "$(git rev-parse HEAD)" || :)" 0
	pebt redact -q --keep commit -o safe.pebt
	same "$(info "$kept" safe.pebt)" "true true 0"
	pebt redact -q --keep labels -o safe.pebt
	same "$(info "$kept" safe.pebt)" "false false 1"
}

test_modelled_traces_compare_alike_once_redacted() {
	local writes
	needs_source step
	needs_libsodium
	for writes in 3 300; do
		build two_costs "-DWRITES=$writes"
		pebt record -q --exact --model --within 'bm_*' -o "$writes.pebt" ./two_costs >/dev/null
		pebt redact -q "$writes.pebt" -o "$writes-safe.pebt"
	done
	judged() { exits 4 pebt diff --format json "$@" && jq -c '[.benchmarks[] | del(.name)] | sort' out; }
	same "$(judged 3-safe.pebt 300-safe.pebt)" "$(judged 3.pebt 300.pebt)"
	same "$(jq -r '.benchmarks[0].metric' out)" modelled-cycles
	same "$(samples .object 3-safe.pebt --event system-calls | grep -vx null | uniq)" "[system calls]"
}

# Prints the page's data and every export that a trace of samples can give.
page_and_exports() {
	local kind
	pebt report -q "$@" -o page.html
	page_part page.html '.*'
	for kind in firefox callgrind folded perf-data perf-script; do
		pebt export -q "$@" --to "$kind"
	done
	pebt export -q "$@" --to pprof | gzip -df
}

test_pages_and_exports_hold_arguments_only_on_request() {
	local inputs
	secret_trace
	pebt export -q --arguments --to perf-data -o one-word.data
	pebt filter -q --time 0-1ns -o part.pebt
	for inputs in trace.pebt one-word.data "part.pebt trace.pebt"; do
		# shellcheck disable=SC2086 # They may be several.
		page_and_exports $inputs >plain && page_and_exports $inputs --arguments >asked
		same "$(grep -ac SECRET-command plain || :) $(grep -ao 'perf (arguments left out)' plain | wc -l)" "0 4"
		same "$(grep -ao 'perf SECRET-command' asked | wc -l)" 4
	done
	pebt report -q --base trace.pebt
	same "$(page_part report.html '.*' | grep -ao 'SECRET-command\|arguments left out' | uniq -c | xargs)" "2 arguments left out"
}

name() {
	pebt redact -q -o - "$@" | rows '"\(.object) \(.symbol)"' hot -
}

test_each_user_has_pseudonyms_of_their_own_that_stay() {
	secret_trace
	[[ $(name) =~ ^file_[0-9a-f]{12}\ fn_[0-9a-f]{12}$ ]]
	same "$(name --time 1ns-)" "$(name)"
	same "$(stat -c %a "$CASE_DIR"/state/pebt{,/redaction-key} | xargs)" "700 600"
	[[ $(HOME=$PWD/stranger XDG_STATE_HOME='' name) != "$(name)" ]]
	[[ -s stranger/.local/state/pebt/redaction-key ]]
	HOME=/proc XDG_STATE_HOME='' exits 0 pebt redact -o once.pebt
	said "will match no other trace's"
}

# These were made with another implementation of Argon2id and BLAKE2b. Stored baselines depend on them.
test_a_shared_secret_gives_the_same_pseudonyms_however_it_is_given() {
	local expected="file_6934a7c7fdda fn_9260ba49b684"
	secret_trace
	printf '\xef\xbb\xbfpepper \r\n\r\n' >key
	same "$(name --key-file key)" "$expected"
	same "$(name --salt pepper)" "$expected"
	same "$(PEBT_REDACTION_KEY=pepper name)" "$expected"
	: >empty
	exits 1 pebt redact --key-file empty -o safe.pebt
	said "empty: the secret is empty"
}

test_diff_and_merge_say_when_keys_differ() {
	secret_trace
	pebt redact -q --salt one -o one.pebt
	pebt redact -q --salt two -o two.pebt
	pebt redact -q --salt two -o other.pebt "$SOURCE_DIR/testdata/golden/perf-data.pebt"
	exits 1 pebt diff one.pebt two.pebt
	said "redacted under different keys"
	exits 1 pebt diff trace.pebt two.pebt
	said "two.pebt has pseudonyms"
	exits 0 pebt merge one.pebt other.pebt -o both.pebt
	said "redacted under different keys"
	exits 0 pebt merge two.pebt other.pebt -o both.pebt
	same "$(grep -c keys err || :)" 0
}

test_a_trace_is_marked_as_redacted_only_while_it_is() {
	marked() { info '.recordings[0].redacted' "$1"; }
	secret_trace
	pebt redact -q -o safe.pebt
	pebt filter -q safe.pebt --pid 10 -o part.pebt
	pebt embed -q safe.pebt -o unchanged.pebt
	same "$(marked part.pebt) $(marked unchanged.pebt)" "true true"
	pebt embed -q safe.pebt --binary SECRET-directories/SECRET-files -o embedded.pebt
	pebt merge -q safe.pebt trace.pebt -o merged.pebt
	same "$(marked embedded.pebt) $(marked merged.pebt)" "false false"
}

# fields_of STRUCT: its members, in the installed headers.
fields_of() {
	"$CC" -E -P -I "$SOURCE_DIR/lib/include" -include pebt/sample.h -include pebt/recording.h -xc /dev/null |
		sed -n "/^struct $1 {/,/^};/p" | grep -oP '\w+(?=(\[\w+\])?[,;])' | sort
}

# A redaction drops a field that has no rule. This makes someone decide on it.
test_every_field_has_a_rule() {
	local rules=$SOURCE_DIR/lib/edit/field_rules.c struct
	same "$(sed -n 's/^struct \(pebt_\w*\) {/\1/p' "$SOURCE_DIR"/lib/include/pebt/{sample,recording}.h |
		grep -vxFf <(sed -n 's/^#define OWNER //p' "$rules") | xargs)" "pebt_mapping pebt_registers pebt_fact pebt_bytes"
	same "$(for struct in mapping registers fact bytes; do fields_of "pebt_$struct"; done | xargs)" \
		"flags length object offset start abi mask values origin value data size"
	while read -r struct; do
		holds "$(fields_of "$struct" | wc -l) > 1"
		same "$(sed -n "/^#define OWNER $struct\$/,/^#undef/p" "$rules" | grep -oP '(PUBLIC|PRIVATE|REWRITTEN)\(\K\w+' | sort)" \
			"$(fields_of "$struct")"
	done < <(sed -n 's/^#define OWNER //p' "$rules")
}

test_stack_data_that_a_call_chain_picked_up_is_removed() {
	needs_libsodium
	{
		fields=$((1 << 16 | 1 | 2 | 4 | 1 << 5)) event
		mmap 1 10 0x1000 0x1000 0 /program
		echo record 9 2 "8:1 8:0x1010 4:10 4:10 8:2 8:3 8:0x1010 8:0x1020 8:$REGISTER"
	} | make-perf-data >in.data
	chain() { pebt redact -q in.data -o - "$@" | samples '[.callchain[] | .address // .] | join(" ")' -; }
	same "$(chain --keep data)" "0x1010 0x1020 $REGISTER"
	same "$(chain)" "0x1010 0x1020 0x0"
}

test_what_is_made_from_an_input_is_no_more_open_than_it() {
	local mode
	secret_trace
	umask 022
	for mode in 600:600 640:640 666:644; do
		chmod "${mode%:*}" trace.pebt
		pebt merge -q -o made-1
		pebt export -q --to folded -o made-2
		pebt report -q -o made-3
		same "$(stat -c %a made-* | uniq)" "${mode#*:}"
		rm made-*
	done
	install -m 600 trace.pebt private.pebt
	pebt report -q --base private.pebt -o made-1
	pebt merge -q trace.pebt private.pebt -o made-2
	pebt merge -q <(cat trace.pebt) -o made-3
	pebt merge -q -o private.pebt
	pebt merge -q --embed none -o bare.pebt
	chmod 700 SECRET-directories/SECRET-files
	pebt embed -q bare.pebt --sysroot / -o made-4
	same "$(stat -c %a made-* private.pebt | uniq)" 600
}

test_probes_and_breakpoints_are_not_named() {
	needs_libsodium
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
