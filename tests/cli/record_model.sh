#!/usr/bin/env bash
# The costs of exact traces, and --model. True counts and Cachegrind are the oracles.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

# record_costs CASE [OPTION...]
record_costs() {
	local status=0
	needs_source step
	[[ -x costs ]] || build costs -g
	./costs "$1" || status=$?
	((status != SKIPPED)) || skip "this CPU has no $1"
	pebt record -q --exact "${@:2}" ./costs "$1"
}

# total EVENT [TRACE]
total() {
	info ".recordings[0].events[] | select(.name == \"$1\") | .total" "${@:2}"
}

# own EVENT FUNCTION [TRACE]
own() {
	pebt hot -q --format json --no-inline --event "$1" "${@:3}" | jq "[.[] | select(.symbol == \"$2\") | .events] | add // 0"
}

# counts EVENT [TRACE]
counts() {
	pebt hot -q --by instruction --format csv --event "$@"
}

# costs_more CASE COMMENT-ON-ITS-LINE [OPTION...]
costs_more() {
	local line
	needs_libdw
	record_costs "$1" -o base.pebt "${@:3}"
	build costs -g -DSLOW=1
	record_costs "$1" -o new.pebt "${@:3}"
	holds "$(total modelled-cycles new.pebt) > 2 * $(total modelled-cycles base.pebt)"
	line=$(grep -n -F "/* $2 */" "$SOURCE_DIR/tests/programs/costs.c" | cut -d : -f 1)
	if [[ $1 == large_reads ]]; then
		same "$(rows 'select(.caller == "large_reads") | .line' calls --event modelled-cycles new.pebt | head -1)" "$line"
	else
		same "$(rows .line hot --by line --top 1 --event modelled-cycles new.pebt)" "$line"
	fi
}

run_case "loops that are swapped cost more, at their line" costs_more swapped_loops misses --model
run_case "so does a branch that cannot be predicted" costs_more hard_branch "is mispredicted" --model
run_case "so do longer strings, with no --model" costs_more long_strings "is long"
run_case "and so do larger reads" costs_more large_reads "moves much"

# kernel_work EVENT: `CALLER SYSTEM-CALL COUNT` for the callers of the C library's syscall().
kernel_work() {
	pebt export -q --to folded --event "$1" | sed -nE 's/.*;([a-z_]+);syscall;(sys_[a-z0-9]+)/\1 \2/p' | sort
}

test_system_calls_are_counted_by_kind_and_by_caller_with_their_bytes() {
	record_costs system_calls
	same "$(kernel_work system-calls | xargs)" \
		"few_calls sys_read 3 system_calls sys_900 1 system_calls sys_lseek 7 system_calls sys_read 14"
	same "$(kernel_work system-call-bytes | xargs)" "few_calls sys_read 3000 system_calls sys_read 70"
	is_empty "$(rows '.symbol // "" | select(startswith("sys_"))' hot)"
}

test_their_number_is_straces() {
	needs_program strace
	record_costs large_reads
	strace -qq -o calls ./costs large_reads
	same "$(total system-calls)" "$(grep -vc '^execve' calls)"
}

test_signals_change_no_cost_of_the_code_that_they_interrupt() {
	record_costs long_strings -o alone.pebt
	record_costs interrupted
	same "$(own modelled-cycles long_strings)" "$(own modelled-cycles long_strings alone.pebt)"
	same "$(kernel_work system-call-bytes)" "few_calls sys_read 75000000"
}

test_contexts_and_instructions_have_the_same_total_of_each_cost() {
	local event
	needs_source step
	pebt record -q --exact --model sh -c 'trap : USR1; kill -USR1 $$; sort /etc/passwd | gzip' >/dev/null
	for event in modelled-{cycles,l1-misses,llc-misses,mispredicts} system-call{s,-bytes}; do
		same "$(samples 'select(.ip == null) | .repeat' --event "$event" | jq -s add)" "$(total "$event")"
	done
}

test_the_model_changes_no_count_of_instructions_or_branches() {
	record_costs branches -o plain.pebt
	record_costs branches --model
	same "$(counts instructions)" "$(counts instructions plain.pebt)"
	same "$(rows '[.from, .to, .count] | @csv' branches)" "$(rows '[.from, .to, .count] | @csv' branches plain.pebt)"
}

test_nor_does_it_change_the_callers_of_a_real_program() {
	needs_source step
	pebt record -q --exact -o plain.pebt sort /etc/passwd >/dev/null
	pebt record -q --exact --model sort /etc/passwd >/dev/null
	same "$(pebt export -q --to folded --event instructions)" "$(pebt export -q --to folded plain.pebt)"
}

# has_misses CASE FUNCTION...: the name of each has its number. A constant or its stack may miss too.
has_misses() {
	local function
	record_costs "$1" --model
	for function in "${@:2}"; do
		holds "$(own modelled-llc-misses "$function") - ${function//[^0-9]/} >= 0"
		holds "$(own modelled-llc-misses "$function") - ${function//[^0-9]/} <= 2"
	done
}

run_case "strings and each form of operand have their true misses" has_misses strings \
	string_of_1000_lines scan_of_100_lines operands_of_6_lines
run_case "a gather misses in the lanes that its mask lets through" has_misses avx2 gather_of_500_lines
run_case "and so do the scatters and stores of AVX-512" has_misses avx512 scatter_of_1300_lines

# misses_as_cachegrind KIB COMMAND...
misses_as_cachegrind() {
	local theirs
	needs_source step
	needs_program valgrind
	head -c 300000 "$BASH" >input
	valgrind -q --tool=cachegrind --cache-sim=yes --D1=$(($1 << 10)),8,64 --cachegrind-out-file=theirs "${@:2}" >/dev/null
	theirs=$(awk '$1 == "summary:" { print $6 + $9 }' theirs)
	pebt record -q --exact --model --model-sizes "l1=$1K" "${@:2}" >/dev/null
	holds "100 * $(total modelled-l1-misses) > 98 * $theirs && 100 * $(total modelled-l1-misses) < 102 * $theirs"
}

run_case "the first cache misses as often as Cachegrind's" misses_as_cachegrind 32 gzip -c input
run_case "and so does a small one" misses_as_cachegrind 4 gzip -c input

test_a_prefetcher_foresees_a_walk_but_not_a_column() {
	record_costs swapped_loops --model -o rows.pebt
	build costs -DSLOW=1
	record_costs swapped_loops --model -o columns.pebt
	same "$(rows .level mem --by level --sort samples --top 1 rows.pebt)" "fill buffer"
	holds "$(rows 'select(.level == "fill buffer") | .samples' mem --by level columns.pebt | jq -s 'add // 0') < 10"
	same "$(rows .variable mem --by variable --top 1 columns.pebt)" matrix
}

test_a_pattern_is_learnt_and_chance_is_not() {
	record_costs branches --model
	holds "$(own modelled-mispredicts patterned) < 100"
	holds "$(own modelled-mispredicts random_targets) / 1000 >= 48 && $(own modelled-mispredicts random_targets) / 1000 < 52"
}

# has_mispredicts OPTION...
has_mispredicts() {
	needs_source step
	build costs -g
	pebt record -q --model "$@" ./costs branches
	same "$(rows '"\(.from_symbol) \(100 * .mispredict_rate | . > 40 and . < 60)"' branches --sort mispredicts --top 1)" \
		"random_targets true"
	exits 0 pebt branches
	grep -q "with modelled mispredicts" out
	exits 0 pebt branches --format csv
	said "the mispredicts are modelled"
	pebt summary -q | grep "In the model, the branch is mispredicted"
	exits 0 pebt export --to bolt --object costs -o profile
	said "the mispredicts are modelled"
	holds "$(awk '$1 == "B" { sum += $5 } END { print sum }' profile) > 1000"
}

run_case "branches have mispredicts, and say that they are modelled" has_mispredicts --exact
run_case "so do those of an ordered trace" has_mispredicts --exact --ordered
run_case "and so do sampled stacks" has_mispredicts -b -c 500

test_sampled_stacks_weigh_as_much_with_the_model() {
	needs_source step
	build costs -DSLOW=1
	pebt record -q --source step -c 1000 -o plain.pebt ./costs swapped_loops
	pebt record -q -b -c 1000 --model ./costs swapped_loops
	holds "$(info '.recordings[0].events[0].samples') - $(info .samples plain.pebt) + 2 <= 4"
	holds "$(info '.recordings[0].events[0].samples') - $(info .samples plain.pebt) + 2 >= 0"
	same "$(rows .variable mem --by variable --top 1)" matrix
}

# The loop takes three branches a turn, and three divides the period.
test_a_fixed_period_does_not_fall_in_step_with_a_loop() {
	needs_source step
	build costs -g
	pebt record -q --source step --depth 1 -c 1023 ./costs branches
	pebt record -q --exact -o exact.pebt ./costs branches
	same "$(rows 'select(.from_symbol == "random_targets" and .count > 5) | .from' branches | sort)" \
		"$(rows 'select(.from_symbol == "random_targets" and .count > 1023) | .from' branches exact.pebt | sort)"
}

test_the_field_that_misses_is_named() {
	needs_source step
	needs_libdw
	"$CC" -O2 -g -o words "$SOURCE_DIR/testdata/programs/words.c"
	pebt record -q --exact --model ./words >/dev/null
	rows .field mem --by field --top 1 | grep '^word\.'
	same "$(rows '"\(.kind) \(.event)"' summary --top 3 | sort | xargs)" \
		"hot instructions loop instructions memory modelled-miss-samples"
	pebt summary -q | grep 'Accesses to word\..* of the modelled latency'
}

test_two_runs_are_equal_and_code_that_moves_hardly_matters() {
	local order
	needs_source step
	"$CC" -c -o unused.o -x c - <<<'__attribute__((section(".text.startup"))) void unused(void) { __asm__(".skip 5000"); }
		void also_unused(void) { __asm__(".skip 3000"); }'
	"$CC" -O2 -c "$SOURCE_DIR/testdata/programs/words.c"
	for order in 1:words.o:unused.o 2:words.o:unused.o 3:unused.o:words.o; do
		# shellcheck disable=SC2046 # They are two files.
		"$CC" -o words $(tr : ' ' <<<"${order#*:}")
		pebt record -q --exact --model -o "${order%%:*}.pebt" ./words >/dev/null
	done
	same "$(counts '*' 1.pebt)" "$(counts '*' 2.pebt)"
	holds "($(total modelled-cycles 3.pebt) - $(total modelled-cycles 1.pebt)) * 10000 / $(total modelled-cycles 1.pebt) == 0"
}

test_a_system_call_is_one_function_in_all_traces() {
	local count
	needs_source step
	pebt record -q --exact -o 1.pebt true
	pebt record -q --exact -o 2.pebt true
	pebt merge -q 1.pebt 2.pebt -o both.pebt
	count=$(rows '.events * 2' hot 1.pebt -e system-calls --symbol sys_mmap)
	holds "$count > 0"
	same "$(rows .events hot 1.pebt 2.pebt -e system-calls --symbol sys_mmap)" "$count"
	same "$(rows .events hot both.pebt -e system-calls --symbol sys_mmap)" "$count"
}

test_a_region_has_its_own_costs_whatever_ran_before_it() {
	record_costs targets_alone --model --within random_targets -o alone.pebt
	record_costs branches --model --within random_targets
	holds "$(total modelled-mispredicts) > 40000"
	same "$(total modelled-mispredicts) $(own modelled-mispredicts patterned)" "$(total modelled-mispredicts alone.pebt) 0"
}

test_client_requests_count_the_same_with_the_model() {
	needs_source step
	needs_program valgrind
	build harness
	pebt record -q --exact --client-requests -o plain.pebt ./harness
	pebt record -q --exact --client-requests --model ./harness
	same "$(rows .events hot --by region)" "$(rows .events hot --by region plain.pebt)"
}

test_costs_are_left_out_unless_they_are_asked_for_and_survive_edits() {
	record_costs system_calls --model
	same "$(rows .event hot | sort -u | xargs)" "instructions modelled-miss-samples"
	same "$(rows .event hot --pid '!1' | sort -u | xargs)" "instructions modelled-miss-samples"
	same "$(samples .event --pid '!1' | sort -u | wc -l) $(samples .event --event '*' | sort -u | wc -l)" "2 8"
	pebt merge -q -o merged.pebt trace.pebt
	pebt filter -q --comm costs -o filtered.pebt trace.pebt
	same "$(total modelled-cycles merged.pebt) $(total modelled-cycles filtered.pebt)" \
		"$(total modelled-cycles) $(total modelled-cycles)"
}

test_the_costs_of_two_models_are_never_added() {
	record_costs strings --model -o usual.pebt
	record_costs strings --model --model-sizes ' l1 = 8k ,predictor=2048' -o small.pebt
	same "$(info '.recordings[0].events[1].model' small.pebt)" "pebt-1 l1=8K,l2=1M,l3=16M,predictor=2K"
	same "$(pebt hot -q --event modelled-cycles usual.pebt small.pebt | grep -c '^modelled-cycles: ')" 2
}

test_the_breakdown_adds_up() {
	needs_source step
	exits 0 pebt record --exact --model --breakdown true
	same "$(awk '/%$/ { sum += $3 * $4 } END { print sum }' err)" "$(total modelled-cycles)"
}

test_wrong_sizes_are_refused() {
	exits 2 pebt record --model --model-sizes l1=48K true
	said "'l1=48K': the size must be a power of two"
	exits 2 pebt record --model --model-sizes l4=1M true
	said "'l4=1M' is not l1=, l2=, l3= or predictor="
	exits 2 pebt record --model-sizes l1=32K true
	said "needs --model"
}

run_tests
