#!/usr/bin/env bash
# The data behind the addresses. Page faults are real samples that have a data address.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# record_structs FLAG...: leaves no binary behind.
record_structs() {
	needs_zydis
	needs_libdw
	needs_source perf
	build structs -g -fno-builtin -Wl,--build-id "$@"
	pebt record -q -e page-faults:u -c 1 -d ${embed:+--embed "$embed"} -o in.pebt ./structs
	mv structs moved
}

# fields [OPTION...]: leaves out the loads of constants.
fields() {
	rows 'select(.field or .data_object == "//anon") | "\(.symbol):\(.field // "-"):\(.field_offset // "-")"' \
		mem --by field "${trace:-in.pebt}" --symbol 'set_*' "$@" | sort | xargs
}

# carried TRACE: the names of the program's data that are in it.
carried() {
	local name
	list-trace "$1" 1 >listing
	for name in node.key node.flag points counters; do
		if grep -q "$(printf %s $name | od -An -tx1 | tr -d ' ')" listing; then
			echo $name
		fi
	done | xargs
}

readonly FIELDS="set_element:point.z:8 set_flag:node.flag:24 set_global:point.y:4 set_key:node.key:0 \
set_next:node.link.next:16 set_slot:table.slots:16 set_through:node.link.previous:8 set_untyped:-:- set_value:node.value:32"

test_fields_are_named_however_the_program_was_built() {
	local flags
	for flags in -O2 "-O2 -no-pie -gdwarf-4" "-O1 -gsplit-dwarf" "-O2 -fdebug-types-section"; do
		# shellcheck disable=SC2086 # They are several words.
		record_structs $flags
		same "$flags $(fields)" "$flags $FIELDS"
	done
}

# The index there holds the member's offset too, so the instruction seems to touch `count`.
test_unoptimised_code_gives_no_name_rather_than_a_wrong_one() {
	needs_program gcc
	CC=gcc record_structs -O0
	same "$(fields)" "${FIELDS/table.slots:16/-:-}"
}

test_fields_are_named_in_clangs_code() {
	needs_program clang
	CC=clang record_structs -O2
	same "$(fields)" "$FIELDS"
	CC=clang record_structs -O0
	same "$(fields)" "$FIELDS"
}

test_a_variable_has_the_address_and_size_that_nm_gives() {
	local name
	record_structs
	for name in points bytes; do
		same "$(rows "select(.variable == \"$name\")"' | "\(.data_address) \(.variable_size)"' mem --by variable in.pebt)" \
			"$(address_of moved $name) $((0x$(nm -S moved | awk -v name=$name '$4 == name { print $2 }')))"
	done
	same "$(rows 'select(.field) | "\(.field):\(.variable)"' mem --by field in.pebt --symbol set_global,set_key | sort | xargs)" \
		"node.key:null point.y:points"
	# The C library touched this one.
	[[ $(rows 'select(.variable == "bytes") | .object' mem --by variable in.pebt) == *libc* ]]
	same "$(rows 'select(.symbol == "set_key") | .data_object' mem --by variable in.pebt --symbol set_key)" //anon
}

test_every_sample_is_in_one_row() {
	local by
	record_structs
	for by in variable field; do
		same "$(rows .samples mem --by $by in.pebt | jq -s add)" "$(samples .ip in.pebt | wc -l)"
	done
}

test_the_binary_gives_what_the_trace_lacks() {
	embed=none record_structs
	same "$(fields --binary moved)" "$FIELDS"
	pebt embed -q in.pebt --binary moved -o embedded.pebt
	same "$(trace=embedded.pebt fields)" "$FIELDS"
}

test_only_the_names_of_data_that_is_still_sampled_are_passed_on() {
	record_structs
	same "$(carried in.pebt)" "node.key node.flag points"
	pebt merge -q in.pebt -o merged.pebt
	same "$(trace=merged.pebt fields)" "$FIELDS"
	pebt filter -q in.pebt --symbol set_key -o filtered.pebt
	same "$(carried filtered.pebt)" node.key
}

test_redact_hides_variables_and_fields() {
	needs_libsodium
	record_structs
	pebt redact -q --keep data in.pebt -o redacted.pebt
	is_empty "$(carried redacted.pebt)"
	same "$(rows 'select(.variable_size == 49152) | .samples' mem --by variable redacted.pebt)" 1
}

run_tests
