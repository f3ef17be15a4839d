#!/usr/bin/env bash
# Totals, callers and callees, on stacks whose answers are plain to see.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

chains() {
	{
		chain main 12345/12345 1000000 c b a
		chain worker 12345/12346 2000000 c a
		chain worker 12345/12346 4000000 b b b a
		chain other 20/20 1000000 a
	} | pebt import -q -
}

test_a_total_counts_each_sample_once_however_it_recurses() {
	chains
	same "$(rows '"\(.symbol) \(.events / 1e6) \(.total_events / 1e6) \(.total_share)"' hot --children | xargs)" \
		"a 1 8 1 b 4 5 0.625 c 3 3 0.375"
}

test_a_functions_callers_and_callees_come_from_chains() {
	chains
	same "$(rows '"\(.caller)>\(.callee) \(.weight / 1e6) \(.from)"' calls b | xargs)" "a>b 5 chains b>b 4 chains b>c 1 chains"
	same "$(rows .callee calls | wc -l)" 4
	exits 1 pebt calls d
	said "no function matches 'd'"
}

test_threads_and_processes_are_rows_with_plain_ids_and_a_unit() {
	chains
	same "$(rows '"\(.comm) \(.tid) \(.events) \(.unit)"' hot --by thread --top 1)" "worker 12346 6000000 ns"
	same "$(rows '"\(.comm) \(.pid) \(.samples)"' hot --by process | xargs)" "main 12345 3 other 20 1"
	pebt hot --by thread >table
	grep -E '^ *share +ms ' table
	grep -E ' 6\.00 +2 +12345 +12346 +worker' table
}

test_without_chains_calls_come_from_branches() {
	build_loop
	{ loop_header && every_phase 11; } | make-perf-data >in.data
	same "$(rows '"\(.caller)>\(.callee) \(.count) \(.from)"' calls leaf in.data)" "loop>leaf 33 branches"
	exits 1 pebt calls --from chains in.data
	said "pebt record -g"
}

test_branches_of_some_kinds_are_picked() {
	build_loop
	{ loop_header && every_phase 11; } | make-perf-data >in.data
	same "$(rows .from_addr branches in.data --kind conditional | labelled | xargs)" "back skip"
	same "$(rows .kind branches in.data --kind call,return | sort | xargs)" "call ret"
	exits 1 pebt branches in.data --kind indirect
}

test_an_lbr_of_open_calls_gives_the_callers() {
	build_loop
	{
		filter=$((1 << 11 | 1)) loop_header
		ip=${AT[return]} stack call/leaf
	} | make-perf-data >in.data
	same "$(rows '"\(.symbol) \(.events) \(.total_events)"' hot --children in.data | sort | xargs)" "leaf 1000 1000 loop 0 1000"
}

test_a_function_with_no_name_goes_by_its_address() {
	local main callee
	needs_x86_64
	build two_functions -o program -no-pie -Wl,--build-id
	main=$(address_of program main) callee=$(address_of program callee)
	strip program
	{ chain_event && map_text 1 10 0 program && chained 2 1 $((callee + 1)) $((main + 2)); } | make-perf-data >in.data
	pebt hot in.data | grep -F "$callee (program)"
	same "$(rows .count calls "$callee" in.data)" 1
	exits 1 pebt calls 0x10 in.data
}

# calls_through_the_plt [FLAG...]
calls_through_the_plt() {
	needs_source step
	echo '#include <stdlib.h>
		int main(void) { return (rand() ^ rand() ^ rand()) + getenv("x") == (char *)7; }' >p.c
	"${CC:-cc}" -O1 -Wl,-z,lazy "$@" p.c -o p
	pebt record -q --exact ./p
	same "$(rows 'select(.caller == "main") | "\(.callee) \(.count)"' calls --from branches | sort | xargs)" "getenv 1 rand 3"
	same "$(rows 'select(.callee == "rand") | "\(.caller) \(.count)"' calls)" "main 3"
	pebt export -q --to callgrind -o out
	same "$(awk -v object=p -f "$SOURCE_DIR/tests/support/callgrind_records.awk" out |
		awk '$1 == "call" && $3 == "rand" { sum += $4 } END { print sum }')" 3
}

run_case "a call through a lazily bound PLT entry counts once, for its function" calls_through_the_plt
run_case "and with the entries in .plt.sec" calls_through_the_plt -fcf-protection -Wl,-z,ibtplt

test_a_function_includes_its_cold_part_and_two_of_one_name_stay_apart() {
	local name
	needs_source step
	for name in first second; do
		printf '%s\n' ".globl $name" "$name: jmp work" ".type $name, @function" ".size $name, . - $name" \
			'work: jmp work.cold' '.type work, @function' '.size work, . - work' '.section .text.unlikely' \
			"work.cold: .fill ${#name}, 1, 0x90" ret '.type work.cold, @function' '.size work.cold, . - work.cold' \
			'.section .note.GNU-stack, "", @progbits' >"$name.s"
	done
	echo 'void first(void), second(void); int main(void) { first(); second(); return 0; }' >p.c
	"${CC:-cc}" p.c first.s second.s -o p
	pebt record -q --exact ./p
	same "$(rows 'select(.symbol // "" | startswith("work")) | "\(.symbol) \(.events)"' hot | xargs)" "work 8 work 7"
	same "$(rows '"\(.caller)>\(.callee)"' calls work --from branches | sort | xargs)" "first>work second>work"
}

run_tests
