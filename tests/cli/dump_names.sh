#!/usr/bin/env bash
# dump --symbolize, against binutils and addr2line.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

# shellcheck disable=SC2016 # These are jq's variables.
readonly FRAMES='def frames(innermost; outer): .symbol as $real | [innermost, outer[]?] | to_entries[] |
	"\(.key) \(.value.file | split("/")[-1]):\(.value.line) \(.value.inlined // $real)";'

test_ips_branches_and_instructions_have_the_frames_that_addr2line_gives() {
	local address
	sample_every_inlined_instruction
	true_frames >expected
	diff expected <(pebt dump -q --symbolize --format json in.data |
		jq -r "$FRAMES"' select(.type == "sample") | "\(.addr) " + frames(.; .inlined_into)')
	same "$(samples '.inlined // .inlined_into // "none"' --symbolize --no-inline in.data | uniq)" none
	{
		event
		map_text 1 10 0 program
		while read -r address; do sample 2 10 "$address" "$address/$address"; done <addresses
	} | make-perf-data >branches.data
	for end in from_ to_; do
		diff expected <(pebt dump -q --symbolize --format json branches.data | jq -r --arg side "$end" "$FRAMES"' .branches[]? |
			with_entries(select(.key | startswith($side)) | .key |= ltrimstr($side)) | "\(.addr) " + frames(.; .inlined_into)')
	done
	pebt dump -q --symbolize --insns --format json branches.data |
		jq -r "$FRAMES"' .instructions[]? | select(.text) | "\(.address) " + frames(.; .inlined_into)' | sort -u >found
	holds "$(wc -l <found) > 10"
	is_empty "$(sort expected | comm -13 - found)"
}

test_a_branchs_kind_is_the_hardwares_or_else_its_instructions() {
	local number branches=()
	needs_zydis
	build known_flow
	for number in {0..7}; do
		branches+=("$(($(address_of known_flow "from_$number") + 0x700000))/$(($(address_of known_flow "to_$number") + 0x700000))")
	done
	{
		event
		map_text 1 10 0x700000 known_flow
		sample 2 10 0x10 "${branches[@]}" "${branches[0]}/$((12 << 20))" 0x20/0x30
	} | make-perf-data >in.data
	same "$(samples '.branches[].kind' --symbolize in.data | xargs)" "cond call ret ind_call ret ind_jump jump cond irq null"
	same "$(samples '.branches[].kind' in.data | xargs)" "null null null null null null null null irq null"
	same "$(samples '.branches[2] | "\(.from_addr) \(.from_addr_kind) \(.from_symbol)+\(.from_symbol_offset) \(.to_symbol) \(.to_object)"' --symbolize in.data)" \
		"$(address_of known_flow from_2) link leaf+0x1 cycle $PWD/known_flow"
	same "$(samples '[.addr, .addr_kind, .symbol, .symbol_offset, .file, .line] | @json' --symbolize in.data)" '["0x10","runtime",null,null,null,null]'
}

test_a_return_address_is_named_by_its_call() {
	local start length
	needs_libdw
	build callers -g -no-pie -pthread
	read -r start length _ < <(nm -S callers | grep ' never_returns$')
	{
		chain_event
		map_text 1 10 0 callers
		chained 2 1 "0x$start" $((0x$start + 0x$length))
	} | make-perf-data >in.data
	same "$(samples '.callchain[] | "\(.symbol) \(.symbol_offset) \(.line)"' --symbolize in.data)" "$(printf '%s\n' 'null null null' \
		"never_returns 0x0 $(addr2line -e callers "$start" | sed 's/.*://')" \
		"$(printf 'never_returns 0x%x' "0x$length") $(grep -n '^.spin_and_exit();' "$SOURCE_DIR/tests/programs/callers.c" | cut -d : -f 1)")"
}

test_text_has_the_fields_of_json() {
	local trace=$SOURCE_DIR/testdata/golden/inlined.pebt
	pebt dump -q --symbolize "$trace" >text
	grep -q '^  inlined_into file=' text
	diff <(grep -oP ' \K\w*(addr|addr_kind|symbol|symbol_offset|file|line|inlined|kind)=("(\\.|[^"])*"|\S*)' text | tr -d '"' | sort) \
		<(pebt dump -q --symbolize --format json "$trace" | jq -r '.. | objects | to_entries[] | select(.value != null and
			(.key | test("(addr|symbol|symbol_offset|file|line|inlined|kind)$"))) | "\(.key)=\(.value)"' | sort)
}

test_a_script_can_rebuild_the_table_of_branches_with_no_binary() {
	needs_source step
	needs_libdw
	build call_shapes -g
	pebt record -q --exact --ordered --within rally ./call_shapes
	rm call_shapes
	set -- 'select(.from_file and .to_file) | "\(.kind) \(.from_addr) \(.from_symbol) \(.from_file):\(.from_line) \(.to_symbol) \(.to_line)'
	same "$(samples ".branches[] | $1\"" --symbolize | sort | uniq -c | awk '{ count = $1; $1 = ""; print substr($0, 2), count }')" \
		"$(rows "$1 \\(.count)\"" branches | sort)"
}

test_a_file_with_no_build_id_is_checked_against_all_the_branches() {
	build_loop -Wl,--build-id=none
	{
		build_id='' loop_header
		stack back/top
		stack body/leaf after/top
	} | make-perf-data >in.data
	exits 0 pebt dump --symbolize in.data
	said "the recorded branches do not fit its code"
	is_empty "$(grep symbol= out || :)"
}

test_it_adds_fields_and_changes_none() {
	local trace
	for trace in "$SOURCE_DIR"/testdata/golden/{perf,perf-data,counted,bts,pebs}.pebt; do
		diff <(pebt dump -q --format json "$trace" | jq -c 'del(.branches[]?.kind)' | sort) \
			<(pebt dump -q --symbolize --format json "$trace" | jq -c 'del(.branches[]?.kind) | (., .callchain[]?) |=
				del(.addr, .addr_kind, .symbol, .symbol_offset, .file, .line, .inlined, .inlined_into) |
				.branches[]? |= {from, to, mispredicted, cycles, flags}' | sort)
	done
}

test_text_has_the_times_that_a_selection_takes() {
	{
		event
		sample 7000000000 10 0x1000
		sample 7000000005 10 0x2000
		sample 19250000000 10 0x3000
	} | make-perf-data >in.data
	same "$(pebt dump -q in.data | grep -o 'at=.* time=[0-9]*' | xargs)" \
		"at=0.000000000 time=7000000000 at=0.000000005 time=7000000005 at=12.250000000 time=19250000000"
	same "$(pebt dump -q in.data --time 0.000000005-12.250000000 | grep -o 'at=[^ ]*')" at=0.000000005
}

run_tests
