#!/usr/bin/env bash
# The selection options, and filter.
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
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

# Each is followed by what it means, as jq would say it of a dumped sample.
readonly SELECTIONS=(
	'--pid 11' '.pid == 11'
	'--pid 10-11,!10' '.pid == 11'
	'--tid !100-' '.tid < 100'
	'--cpu 0,2-3' '.cpu != 1'
	'--comm al*,!*ine' '.comm == "alpha"'
	'--event instructions' '.event == "instructions"'
	'--time 0.5-1' '.time >= 100.5e9 and .time < 101e9'
	'--time 100-200ms,1.5s-' '.time >= 100.1e9 and .time < 100.2e9 or .time >= 101.5e9'
	'--latency 300' '.latency >= 300'
	'--privilege kernel' '.privilege == "kernel"'
	'--mispredicted' 'any(.branches[]; .mispredicted)'
	'--object library.so' 'any(.ip, .branches[].from; startswith("0x7f0000"))'
	'--object !/lib/*' 'any(.ip, .branches[].from; startswith("0x7f0000")) | not'
	'--symbol leaf' 'any(.ip, .branches[].from, .branches[].to; . == "LEAF" or . == "RETURN")'
	'--addr LEAF' 'any(.ip, .branches[].to; . == "LEAF")'
	'--pid 12 -C 1-2 --symbol l*f' '.pid == 12 and .cpu >= 1 and .cpu <= 2 and
		any(.ip, .branches[].from, .branches[].to; . == "LEAF" or . == "RETURN")'
)

# holds_for SELECTION MEANING
holds_for() {
	local selection meaning command
	build_loop
	varied_trace 1 200
	rm loop
	read -ra selection <<<"${1//LEAF/${AT[leaf]}}"
	meaning=${2//LEAF/${AT[leaf]}}
	samples "select(${meaning//RETURN/${AT[return]}}) | del(.recording) | tojson" 1.pebt >expected
	holds "$(wc -l <expected) % 200 != 0"
	all_samples 1.pebt "${selection[@]}" | cmp - expected

	pebt filter -q 1.pebt "${selection[@]}" -o kept.pebt
	pebt filter -q 1.pebt "${selection[@]}" --invert -o rest.pebt
	all_samples kept.pebt | cmp - expected
	pebt merge -q rest.pebt kept.pebt -o again.pebt
	cmp <(all_samples again.pebt) <(all_samples 1.pebt)
	pebt verify -q kept.pebt rest.pebt again.pebt

	for command in dump branches blocks hot "mem --by level" "blocks --annotate leaf"; do
		read -ra command <<<"$command"
		diff <(pebt "${command[@]}" -q 1.pebt "${selection[@]}" 2>/dev/null || :) \
			<(pebt "${command[@]}" -q kept.pebt "${selection[@]}" 2>/dev/null || :)
	done
	same "$(info .samples 1.pebt "${selection[@]}")" "$(wc -l <expected)"
}

for ((case = 0; case < ${#SELECTIONS[@]}; case += 2)); do
	run_case "${SELECTIONS[case]} selects, filters and merges back" holds_for "${SELECTIONS[@]:case:2}"
done

# A selection may hold no branch at all.
sorted_branches() {
	{ pebt branches -q --format csv "$@" 2>/dev/null || (($? == 1)); } | sort
}

# splits_any_trace SEED: random traces have every field, and times in no order.
splits_any_trace() {
	local selection
	random-trace "$1" 400 1 t.pebt | grep ^sample | sort >expected
	for selection in --pid=0 --mispredicted --object=program --addr=0-0x7000000000 --recording=1; do
		pebt filter -q t.pebt "$selection" -o kept.pebt
		pebt filter -q t.pebt "$selection" --invert -o rest.pebt
		pebt merge -q kept.pebt rest.pebt -o again.pebt
		list-trace again.pebt 1 | grep ^sample | sort | cmp - expected
		[[ $selection != --@(pid|mispredicted|recording)* ]] ||
			diff <(sorted_branches t.pebt "$selection") <(sorted_branches kept.pebt)
		reference-decoder kept.pebt | cmp - <(list-trace kept.pebt 1)
	done
}

for seed in $(seeds 6); do
	run_case "seed $seed splits and merges back" splits_any_trace "$seed"
done

test_a_table_shows_only_the_rows_that_match() {
	build_loop
	varied_trace 1 200
	same "$(rows .symbol hot 1.pebt --symbol leaf | sort -u)" leaf
	is_empty "$(rows 'select(.from_symbol != "leaf" and .to_symbol != "leaf")' branches 1.pebt --symbol leaf)"
	same "$(rows .count branches 1.pebt --symbol leaf)" \
		"$(rows 'select(.from_symbol == "leaf" or .to_symbol == "leaf").count' branches 1.pebt)"
}

test_a_symbol_is_chosen_by_its_whole_name() {
	local i name names=(main main.cold main.work 'main.(*T).f' _ZN12_GLOBAL__N_13fooEi _ZN1AltERKS_)
	needs_x86_64
	[[ $HAVE_DEMANGLER == yes ]] || skip "this build has no demangler"
	for name in "${names[@]}"; do
		printf '.type "%s", @function\n"%s": ret\n.size "%s", 1\n' "$name"{,,}
	done | "$CC" -x assembler -shared -nostdlib -Wl,--build-id,-z,noexecstack -o names -
	{
		event
		map_text 1 10 0 names
		for i in "${!names[@]}"; do sample 2 10 $(($(address_of names main) + i)); done
	} | make-perf-data | pebt import -q -
	chosen() { rows .symbol hot --symbol "$1" | sort | paste -sd ' '; }
	same "$(rows '"\(.symbol) \(.samples)"' hot --symbol main)" "main 2"
	same "$(chosen '(anonymous namespace)::foo')" "(anonymous namespace)::foo(int)"
	same "$(chosen 'A::operator<,main.work')" "A::operator<(A const&) main.work"
}

test_a_symbol_is_chosen_in_a_file_that_the_trace_does_not_embed() {
	local id
	for id in sha1 none; do
		build_loop "-Wl,--build-id=$id"
		{
			loop_header
			every_phase 12
		} | make-perf-data >in.data
		pebt import -q in.data --binary loop -o whole.pebt
		pebt import -q in.data --embed none -o bare.pebt
		pebt branches -q --format csv --symbol leaf whole.pebt >expected
		holds "$(wc -l <expected) > 1"
		exits 0 pebt branches --format csv --symbol leaf --binary loop bare.pebt
		diff expected out
		is_empty "$(grep 'no function matches' err || :)"
		exits 1 pebt branches --symbol absent --binary loop bare.pebt
		said "no function matches"
	done
}

test_one_in_n_scales_the_periods() {
	local kept
	build_loop
	varied_trace 1 200
	pebt filter -q 1.pebt --one-in 10 -o thin.pebt
	kept=$(info .samples thin.pebt)
	holds "$kept >= 19 && $kept <= 21"
	same "$(samples .period thin.pebt | sort -u | xargs)" "10000 10010 10020"
	same "$(rows .weight branches 1.pebt --one-in 10)" "$(rows .weight branches thin.pebt)"
}

test_a_filtered_trace_has_only_the_mappings_and_objects_that_it_needs() {
	build_loop
	varied_trace 1 200
	pebt filter -q 1.pebt --pid 11 --object '!library.so' -o kept.pebt
	same "$(pebt dump --format json kept.pebt | jq -r 'select(.type == "mmap") | "\(.pid) \(.object)"')" "11 $PWD/loop"
	same "$(list-trace kept.pebt 1 | grep -c ^object)" 1
}

test_an_empty_result_is_a_trace_but_no_table() {
	build_loop
	varied_trace 1 20
	exits 0 pebt filter 1.pebt --pid 99 -o none.pebt
	same "$(info .samples none.pebt)" 0
	exits 1 pebt branches 1.pebt --pid 99
	said "no sample matches the selection"
}

test_a_selection_makes_no_range_across_the_branches_that_it_leaves_out() {
	local time=0 entry
	build_loop
	{
		branch_trace_event
		map_text 1 10 0 loop
		for entry in $(four_turns); do
			entry=${entry%/*}
			traced $((time += 10)) 10 "${entry%/*}" "${entry#*/}"
		done
	} | make-perf-data | pebt import -q -
	pebt filter -q --time 0-25ns,55ns- -o kept.pebt
	same "$(info .samples kept.pebt)" 8
	same "$(pebt blocks --by range --format json kept.pebt 2>err | jq '[.[].count] | add')" 6
	is_empty "$(<err)"
	same "$(rows .count blocks --by range --time 0-25ns,55ns-)" "$(rows .count blocks --by range kept.pebt)"
}

test_the_index_spares_the_chunks_outside_a_selection() {
	build_loop
	varied_trace 1 100
	varied_trace 2 100
	pebt merge -q 1.pebt 2.pebt -o both.pebt
	patch both.pebt $(($(grep -obUa DATA both.pebt | head -n 1 | cut -d : -f 1) + 400)) damage
	exits 3 pebt branches both.pebt
	same "$(rows .count branches both.pebt --recording host-2)" "$(rows .count branches 2.pebt)"
}

test_a_mistyped_selection_says_what_it_takes() {
	exits 2 pebt branches --time 5
	said "a range of times"
	exits 2 pebt branches --pid 9-3
	said "'9-3' is not a number, or a range"
	exits 2 pebt filter --privilege root -o out.pebt
	said "user, kernel"
}

# ./nest, whose functions of 16 bytes each are ${AT[outer]}, ${AT[middle]}, ${AT[inner]} and ${AT[other]}, with no gaps.
build_nest() {
	local name
	needs_x86_64
	for name in outer middle inner other; do
		printf '.globl %s\n.type %s, @function\n%s: .fill 16, 1, 0x90\n.size %s, 16\n' "$name"{,,,}
	done >nest.s
	"$CC" -nostdlib -static -Wl,--build-id,--entry=outer -o nest nest.s
	for name in outer middle inner other; do
		AT[$name]=$(address_of nest "$name")
	done
}

# kept ARGUMENT...: the times of the samples that a selection keeps.
kept() {
	echo "[$(samples .time "$@" | xargs)]"
}

# In the second, the call is the last instruction of outer. The fourth has a precise IP, and an interrupt that came later.
nested_chains() {
	build_nest
	{
		chain_event
		map_text 1 10 0 nest
		chained 2 1000 "${AT[inner]}" $((AT[middle] + 5)) $((AT[outer] + 5))
		chained 3 1000 "${AT[inner]}" "${AT[middle]}"
		chained 4 1000 "${AT[middle]}" $((AT[other] + 5))
		echo record 9 2 "8:1 8:${AT[other]} 4:10 4:10 8:5 8:1000 8:2 8:0xfffffffffffffe00 8:${AT[inner]}"
	} | make-perf-data >in.data
	pebt import -q in.data
}

test_under_keeps_the_samples_with_a_function_in_their_chains() {
	nested_chains
	same "$(kept --under middle in.data)" "[2 4]"
	rm nest
	same "$(kept --under outer) $(kept --under middle) $(kept --under inner) $(kept --under other)" "[2 3] [2 4] [2 3] [4 5]"
	same "$(kept --under 'o*r,!middle') $(kept --under '!outer') $(kept --under middle --under outer)" "[3 5] [4 5] [2 3 4]"
	same "$(kept --under middle --invert) $(kept --under middle --symbol inner)" "[3 5] [2]"
	same "$(rows '"\(.symbol) \(.samples)"' hot --under outer)" "inner 2"
	pebt filter -q --under outer -o kept.pebt
	same "$(pebt export -q --to folded kept.pebt -o - | sed 's/ .*//; s/.*outer/outer/' | sort | xargs)" "outer;inner outer;middle;inner"
	same "$(kept --under middle kept.pebt)" "[2]"
}

test_under_reads_the_open_calls_of_an_lbr() {
	build_nest
	{
		filter=$((1 << 11 | 1)) event
		map_text 1 10 0 nest
		sample 2 10 "${AT[inner]}" "${AT[middle]}/${AT[inner]}" "${AT[outer]}/${AT[middle]}"
		sample 3 10 "${AT[inner]}" "${AT[other]}/${AT[middle]}"
		sample 4 10 "${AT[outer]}"
	} | make-perf-data >in.data
	same "$(kept --under outer in.data) $(kept --under middle in.data) $(kept --under other in.data)" "[2 4] [2] [3]"
}

test_under_finds_inlined_functions_where_addr2line_does() {
	local address input time=1 globs='*vector*::end,*vector*::begin,*vector*::size,*vector*::operator*'
	sample_every_inlined_instruction
	{
		chain_event
		map_text 1 10 0 program
		while read -r address; do
			chained $((++time)) 1000 "$address"
			chained $((time + 5000)) 1000 "$(address_of program main)" $((address + 1))
		done <addresses
	} | make-perf-data >in.data
	pebt import -q in.data
	true_frames | awk 'NR == FNR { time[$1] = FNR + 1; next } /vector.*::(end|begin|size|operator)/ { sub(/^0x0*/, "0x", $1); print time[$1]; print time[$1] + 5000 }' \
		addresses - | sort -nu >expected
	holds "$(wc -l <expected) > 0 && $(wc -l <expected) < $(wc -l <addresses)"
	pebt filter -q --under "$globs" -o kept.pebt
	for input in in.data trace.pebt kept.pebt; do
		samples .time "$input" --under "$globs" | cmp - expected
		rm -f program
	done
}

# leaf runs 2 instructions, once under first and three times under second.
test_under_gives_the_totals_of_an_exact_trace() {
	local mode
	needs_source step
	needs_libdw
	cat >program.c <<-'END'
		#define KEPT __attribute__((noinline))
		void leaf(void);
		__asm__(".type leaf, @function; leaf: nop; ret; .size leaf, 2");
		volatile int sink;
		static inline __attribute__((always_inline)) void folded(void) { sink++; leaf(); }
		KEPT void first(void) { folded(); }
		KEPT void second(void) { leaf(); leaf(); leaf(); }
		int main(void) { first(); second(); return 0; }
	END
	"$CC" -O1 -g -o program program.c
	for mode in --exact '--exact --ordered'; do
		# shellcheck disable=SC2086 # It is a list of options.
		pebt record -q $mode ./program
		same "$(rows 'select(.symbol == "leaf").events' hot --under first)" 2
		same "$(rows 'select(.symbol == "leaf").total_events' hot --children --under 'main,!first')" 6
		same "$(pebt export -q --to folded --under second -o - | sed -n 's/.*;main;\(.*leaf\)/\1/p')" "second;leaf 6"
		same "$(rows .symbol hot --under second | sort | xargs)" "leaf second"
	done
	exits 1 pebt hot --under folded
	said "was inlined"
	exits 0 pebt hot --under folded,first
	exits 1 pebt hot --under first --by line
	exits 1 pebt hot --under first --invert
}

test_under_says_what_it_cannot_tell() {
	local golden=$SOURCE_DIR/testdata/golden
	nested_chains
	exits 1 pebt hot --under outre
	said "no function matches --under"
	exits 1 pebt hot --under outer --time 1-
	[[ $(<err) != *"no function matches"* ]]
	exits 1 pebt filter "$golden/contexts.pebt" --under '*' -o exact.pebt
	said "callers only for whole functions"

	record_in nest "${AT[inner]}"
	exits 1 pebt filter in.data --under inner -o flat.pebt
	said "--under needs call chains"
	[[ ! -e flat.pebt ]]
	exits 1 pebt export in.data --under inner --to parquet -o tables
	is_empty "$(find . -name '*.parquet')"
	exits 0 pebt hot in.data trace.pebt --under outer
	said "20% of the samples, which have no call chain"

	{
		chain_event
		map_text 1 10 0 nest
		chained 2 1000 "${AT[inner]}" 0xfffffffffffff001
		chained 3 1000 "${AT[outer]}" 0xfffffffffffff001
	} | make-perf-data >cut.data
	exits 0 pebt hot cut.data --under outer
	said "50% of the samples, which have a call chain that was cut short"
}

run_tests
