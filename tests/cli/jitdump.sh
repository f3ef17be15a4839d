#!/usr/bin/env bash
# Made-up jitdump files, laid out as perf's jitdump-specification.txt has them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly MS=1000000
# The samples' clock is far ahead of the compiler's.
readonly AHEAD=$((5000 * MS))
# again: dec %rdi; jnz again; ret. And again: nop; nop; nop; jnz again; ret.
readonly DECREMENTS=48ffcf75fbc3 IDLES=90909075fbc3

# number SIZE VALUE..., in hex
number() {
	local value byte
	for value in "${@:2}"; do
		for ((byte = 0; byte < $1; byte++)); do
			printf %02x $((value >> 8 * byte & 255))
		done
	done
}

text() {
	printf '%b\0' "$1" | od -An -v -tx1 | tr -d ' \n'
}

# jit_record TYPE MS HEX
jit_record() {
	echo "$(number 4 "$1" $((16 + ${#3} / 2)))$(number 8 $(($2 * MS)))$3"
}

# load MS ADDRESS INDEX NAME CODE
load() {
	jit_record 0 "$1" "$(number 8 0 "$2" "$2" $((${#5} / 2)) "$3")$(text "$4")$5"
}

# move MS FROM TO INDEX
move() {
	jit_record 1 "$1" "$(number 8 0 "$3" "$2" "$3" 6 "$4")"
}

# lines MS ADDRESS [OFFSET LINE FILE]...
lines() {
	local time=$1 address=$2 body
	body=$(number 8 "$address" $((($# - 2) / 3)))
	for ((; $# > 2; )); do
		body+=$(number 8 $((address + $3)))$(number 4 "$4" 0)$(text "$5")
		shift 3
	done
	jit_record 2 "$time" "$body"
}

# write_dump [FLAGS] < RECORDS
write_dump() {
	printf %b "$({ number 4 0x4a695444 1 40 62 0 10 && number 8 0 "${1:-0}" && tr -d '\n'; } | sed 's/../\\x&/g')" >jit-10.dump
}

# write_samples MS-OF-MAPPING [MS/ADDRESS]...: each is in a loop of the six bytes around it.
write_samples() {
	local one start loop
	{
		event
		mmap 1 10 0x7000 0x1000 0x7000 //anon
		mmap $((AHEAD + $1 * MS)) 10 0x9000 0x1000 0 "$PWD/jit-10.dump"
		for one in "${@:2}"; do
			start=$((${one#*/} & ~15)) loop=$((start + 3))/$start
			sample $((AHEAD + ${one%/*} * MS)) 10 "${one#*/}" "$loop" "$loop"
		done
	} | make-perf-data >in.data
}

counts() {
	rows '"\(.symbol) \(.samples)"' hot "$@" | LC_ALL=C sort | paste -sd ,
}

counts_by_line() {
	rows '"\(.file):\(.line) \(.samples)"' hot --by line "$@" | LC_ALL=C sort | paste -sd ,
}

# has_lines SHIFT FILE-AS-WRITTEN FILE
has_lines() {
	{ lines 10 0x7000 "$1" 7 "$2" $(($1 + 3)) 8 "${4:-$2}" && load 10 0x7000 1 "JS:*f $3:1:1" $DECREMENTS; } | write_dump
	write_samples 9 11/0x7002 12/0x7003 13/0x7005
	same "$(counts_by_line in.data)" "$3:7 1,$3:8 2"
	pebt import -q in.data
	rm jit-10.dump
	same "$(counts_by_line)" "$3:7 1,$3:8 2"
}

run_case "a dump gives lines" has_lines 0 a.js a.js
run_case "lines may leave room for an ELF header, and repeat a file" has_lines 64 a.js a.js '\xff'
run_case "a file name that V8 has freed is restored" has_lines 64 '\x95\xf5\0\0\0\0\0\0pointers/app/a.js' '/srv/my programs/app/a.js'
run_case "so is a short one" has_lines 64 'ab\0\0\0\0\0\0c' /tmp/a.js

test_the_lines_that_v8_gives_for_baseline_code_are_not_used() {
	{ lines 10 0x7000 64 7 a.js && load 10 0x7000 1 'JS:^f a.js:1:1' $DECREMENTS; } | write_dump
	write_samples 9 11/0x7002
	same "$(counts_by_line in.data)" "null:null 1"
}

# write_reuse [FLAGS]: `second` takes the place of `first`, and then moves to that of `third`.
write_reuse() {
	{
		lines 10 0x7000 0 1 first.js && load 10 0x7000 1 first $DECREMENTS
		load 10 0x7100 2 third $DECREMENTS
		lines 50 0x7000 0 2 second.js && load 50 0x7000 3 second $IDLES
		move 90 0x7000 0x7100 3
	} | write_dump "$@"
}

readonly TURNS=(11/0x7000 20/0x7100 30/0x7000 60/0x7000 70/0x7000 99/0x7100)
readonly MARKED='[one of] second | first 4,[one of] second | third 2'

test_reused_memory_is_told_apart_by_time() {
	write_reuse
	write_samples 9 "${TURNS[@]}"
	pebt import -q in.data
	rm jit-10.dump
	exits 0 pebt verify trace.pebt
	same "$(counts)" "first 2,second 3,third 1"
	same "$(counts_by_line)" "first.js:1 2,null:null 1,second.js:2 3"
	same "$(samples .ip | sort -u | xargs)" "0x7000 0x7100"
}

test_each_function_in_reused_memory_has_its_own_code() {
	needs_zydis
	write_reuse
	write_samples 9 "${TURNS[@]}"
	pebt import -q in.data
	rm jit-10.dump
	same "$(rows '"\(.symbol) \(.instructions)"' blocks | sort -u | xargs)" "first 2 second 4 third 2"
	same "$(pebt blocks -q --annotate first | grep -ow 'dec\|nop' | sort -u)" dec
	same "$(pebt blocks -q --annotate second | grep -ow 'dec\|nop' | sort -u)" nop
}

test_a_sample_that_is_too_near_a_load_is_marked() {
	write_reuse
	write_samples 5 14/0x7000 44/0x7000 48/0x7000 52/0x7000 56/0x7000
	pebt import -q in.data
	same "$(counts)" "[one of] second | first 2,first 2,second 1"
}

# is_marked FLAGS MS-OF-MAPPING
is_marked() {
	write_reuse "$1"
	write_samples "$2" "${TURNS[@]}"
	pebt import -q in.data
	same "$(counts)" "$MARKED"
	same "$(rows .line hot --by line | sort -u)" null
}

run_case "times in cycles leave reused memory marked" is_marked 1 9
run_case "so does a dump that was mapped after its code ran" is_marked 0 40

test_one_pass_marks_reused_memory_and_embed_tells_it_apart() {
	write_reuse
	write_samples 9 "${TURNS[@]}"
	same "$(counts in.data)" "$MARKED"
	pebt import -q in.data -o - | cat >piped.pebt
	same "$(counts piped.pebt)" "$MARKED"
	pebt embed -q piped.pebt -o trace.pebt
	same "$(counts)" "first 2,second 3,third 1"
}

test_a_dump_that_is_cut_says_so() {
	write_reuse
	truncate -s -3 jit-10.dump
	write_samples 9 11/0x7100
	exits 0 pebt import in.data
	said "ends within a record"
}

run_tests
