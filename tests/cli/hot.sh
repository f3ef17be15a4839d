#!/usr/bin/env bash
# Sampled functions, lines and instructions.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"

readonly PRECISE=$((1 << 15)) EXACT=$((2 | 1 << 14))

test_rows_are_weighted_by_period_and_kept_apart_by_event() {
	local fields=$((USUAL_FIELDS & ~(1 << 11)))
	build_loop
	{
		loop_header
		id=2 config=1 event
		period=100 stack
		period=200 ip=${AT[body]} stack
		period=700 ip=${AT[leaf]} stack
		id=2 period=5 stack
	} | make-perf-data >in.data
	same "$(rows '"\(.event) \(.symbol) \(.events) \(.samples) \(.share)"' hot in.data)" \
		$'cycles leaf 700 1 0.7\ncycles loop 300 2 0.3\ninstructions loop 5 1 1'
	same "$(rows .symbol hot in.data --sort samples --top 1 | xargs)" "loop loop"
	same "$(rows .events hot in.data --by object | xargs)" "1000 5"
	same "$(rows .instruction hot in.data --by instruction | head -n 2)" $'nop\nadd eax, 0x10000'
}

test_lines_are_those_of_addr2line() {
	local address flag
	needs_libdw
	for flag in -gdwarf-4 -gdwarf-5; do
		"$CC" -O2 "$flag" -no-pie -Wl,--build-id -o example "$SOURCE_DIR/testdata/programs/example.c"
		objcopy --remove-section .debug_aranges example
		objdump -d --disassemble=main example | awk -F : '/^ +[0-9a-f]+:.*\t.*\t/ { print "0x" substr($1, match($1, /[0-9a-f]/)) }' >addresses
		{
			event
			map_text 1 10 0 example
			while read -r address; do
				sample 2 10 "$address"
			done <addresses
		} | make-perf-data >in.data
		pebt import -q in.data
		xargs addr2line -s -e example <addresses | cut -d ' ' -f 1 | sort | uniq -c | awk '$2 !~ /:\?$/ { print $2, $1 }' >expected
		rm example
		holds "$(wc -l <expected) > 3"
		rows 'select(.file) | "\(.file | split("/")[-1]):\(.line) \(.samples)"' hot --by line | sort | diff - expected
	done
}

# old_pebs MODEL
old_pebs() {
	flags=$PRECISE loop_header
	ip=${AT[leaf]} stack call/leaf
	ip=${AT[call]} stack back/top
	ip=$((AT[body] + 1)) stack back/top
	ip=${AT[after]} stack back/top
	misc=$EXACT ip=${AT[back]} stack return/after
	echo feature 9 "S:GenuineIntel,6,$1,2"
}

instructions() {
	rows '"\(.addr):\(.samples - .inexact)/\(.samples)"' hot --by instruction in.data | sort | labelled | xargs
}

test_trap_like_ips_are_rewound_and_the_rest_marked() {
	build_loop
	old_pebs 44 | make-perf-data >in.data
	same "$(instructions)" "body:1/1 $(printf 0x%x $((AT[body] + 1))):0/1 call:1/1 after:0/1 back:1/1"
	exits 0 pebt hot in.data
	said "2 IPs were moved back"
	grep -q inexact out
}

test_the_ips_of_later_formats_are_left_alone() {
	build_loop
	old_pebs 85 | make-perf-data >in.data
	same "$(instructions)" "$(printf 0x%x $((AT[body] + 1))):0/1 call:0/1 after:0/1 back:1/1 leaf:0/1"
}

test_an_empty_trace_is_a_failure() {
	event | make-perf-data pipe >in.data
	exits 1 pebt hot in.data
	said "there are no samples"
}


test_the_sums_of_plain_samples_are_those_of_the_samples() {
	local selection
	wide-trace wide.pebt branches 20000
	remix-trace wide.pebt in.pebt 2 periods 1
	for selection in --time=0- --mispredicted --one-in=3; do
		same "$(rows '"\(.addr) \(.samples) \(.events)"' hot --by instruction in.pebt $selection | sort)" \
			"$(samples '"\(.ip) \(.period)"' in.pebt $selection |
				awk '{ samples[$1]++; events[$1] += $2 } END { for (ip in samples) print ip, samples[ip], events[ip] }' | sort)"
	done
}

test_the_top_rows_are_the_first_of_all() {
	local top
	wide-trace in.pebt branches 5000
	pebt hot in.pebt --by instruction --format csv >all
	for top in 1 7 100; do
		same "$(pebt hot in.pebt --by instruction --format csv --top $top)" "$(head -n $((top + 1)) all)"
	done
}

run_tests
