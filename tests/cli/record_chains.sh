#!/usr/bin/env bash
# Call chains of running programs that have no frame pointers.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

prepare() {
	needs_source perf
	needs_x86_64
	needs_libdw
	build callers -O2 -pthread -fomit-frame-pointer "$@"
}

record() {
	pebt record --source perf -e cpu-clock:u -g "$@"
}

# all_stacks_of FUNCTION PATTERN [TRACE]
all_stacks_of() {
	pebt export -q --to folded --no-inline "${@:3}" | sed -n "s/\(;$1\) [0-9]*$/\1/p" >stacks
	[[ -s stacks ]] || fail "no sample is in $1"
	is_empty "$(grep -vE "$2" stacks || :)"
}

# has_chain WAY PATTERN [FLAG...]
has_chain() {
	prepare "${@:3}"
	record ./callers "$1"
	rm callers
	all_stacks_of spin "$2"
}

run_case "a chain reaches the start" has_chain plain '^_start;.*;main;middle;spin$'
run_case "a static program's chain reaches the start" has_chain plain '^_start;.*;main;middle;spin$' -static
run_case ".debug_frame serves too" has_chain plain ';main;middle;spin$' -g -fno-asynchronous-unwind-tables
run_case "a thread's chain is whole" has_chain thread '^[^;]*(clone|libc).*;in_thread;middle;spin$'
run_case "a chain passes through a library" has_chain library ';main;.*;compare;spin$'
run_case "a chain passes through a signal" has_chain signal ';main;interrupted;.*raise;.*;handler;spin$'
run_case "a caller that ends in its call is named" has_chain exit ';main;never_returns;spin_and_exit;spin$'
run_case "frame pointers lead past the copy of the stack" has_chain deep ';main;(descend;){41}spin$' -fno-omit-frame-pointer

test_a_chain_that_is_cut_short_says_so() {
	prepare
	exits 0 record ./callers deep
	said "a larger --stack-size helps"
	all_stacks_of spin '^\[truncated\];(descend;)+spin$'
	exits 0 pebt hot --children
	said "call chains were cut short"
	record --stack-size 60000 ./callers deep
	all_stacks_of spin '^_start;.*;main;(descend;){41}spin$'
}

test_no_stack_or_register_is_stored() {
	prepare
	record --embed none ./callers
	same "$(samples '.user_registers // .registers' | sort -u)" null
	holds "$(wc -c <trace.pebt) < 4000"
}

test_a_caller_is_carried_with_the_line_of_its_call_and_no_code() {
	local main spin
	prepare -g -no-pie
	main=$(address_of callers main) spin=$(address_of callers spin)
	record ./callers
	rm callers
	same "$(rows .line calls spin | head -n 1)" "$(awk '/void middle/ { print NR + 2 }' "$SOURCE_DIR/tests/programs/callers.c")"
	reference-decoder trace.pebt >listing
	grep -q "^code ${spin#0x} " listing
	grep -q "^symbol ${main#0x} " listing
	# On rare occasions `main` is sampled itself.
	[[ $(rows .symbol hot) == *main* ]] || is_empty "$(grep "^code ${main#0x} " listing || :)"
}

test_an_import_unwinds_as_perf_does() {
	prepare
	needs_program perf
	perf record -q -N -e cpu-clock:u -F 1000 --call-graph dwarf ./callers library
	pebt import -q perf.data
	perf script --no-inline -F ip,sym | awk '
		NF { frames[++count] = $2; next }
		count && frames[1] == "spin" { for (i = 1; i <= count && frames[i] != "main"; i++); print i }
		{ count = 0 }' | uniq -c | xargs >perfs
	rm callers
	all_stacks_of spin ';main;.*;compare;spin$'
	same "$(rows 'select(.symbol == "spin").samples' hot) $(sed 's/.*;main;/main;/' stacks | awk -F ';' '{ print NF }' | uniq)" "$(<perfs)"
}

test_an_import_without_the_program_says_where_chains_stop() {
	prepare
	needs_program perf
	perf record -q -N -e cpu-clock:u -F 1000 --call-graph dwarf ./callers
	rm callers
	exits 0 pebt import perf.data
	said "call chains stop in $PWD/callers"
	all_stacks_of '\[callers\]' '^\[truncated\];\[callers\]$'
}

test_stripped_go_has_its_chains_and_lines() {
	local source=$SOURCE_DIR/tests/programs/spin.go
	prepare
	needs_consumer go
	GOCACHE=$BUILD_DIR/go-cache go build -ldflags='-s -w' -o spin "$source"
	record ./spin
	rm spin
	all_stacks_of main.spin '^runtime.goexit;(main.main.[a-z0-9]+;)?main.middle;main.spin$'
	same "$(rows .line calls main.spin | head -n 1)" "$(grep -n 'spin(2)' "$source" | cut -d : -f 1)"
}

run_tests
