#!/usr/bin/env bash
# Inlined frames, against addr2line, in every form that toolchains write them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/page.sh
. "$SOURCE_DIR/tests/support/page.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

readonly SOURCE=$SOURCE_DIR/tests/programs/inlined.cc
LOOK_UP=$(grep -n 'the look-up' "$SOURCE" | cut -d : -f 1)

# compile [FLAG...]: ./program, with a sample in in.data at each instruction of `tally`.
compile() {
	local -a addresses
	needs_libdw
	needs_demangler
	needs_consumer "${compiler:=g++}" llvm-addr2line
	"$compiler" -O2 -g -no-pie -Wl,--build-id -o program "$SOURCE" "$@"
	objdump -d --no-show-raw-insn program |
		awk '/^[0-9a-f]+ </ { wanted = /<_Z5tally/; next } wanted && NF && !/nop|xchg|int3/ { print "0x" $1 }' | tr -d : >addresses
	mapfile -t addresses <addresses
	record_in program "${addresses[@]}"
}

# For each line, the number of addresses that have it at some level of inlining.
true_lines() {
	llvm-addr2line -ai -e program <addresses | sed 's|.*/||' | awk '
		/^0x/ { address = $1; next }
		$1 !~ /:[0?]$/ && !seen[address, $1]++ { count[$1]++ }
		END { for (line in count) print line, count[line] }' | sort
}

true_stacks() {
	llvm-addr2line -aif -e program <addresses | c++filt --no-verbose | awk '
		/^0x/ { stacks[stack]++; stack = ""; at = 0; next }
		++at % 2 { stack = $0 (stack ? ";" stack : "") }
		END { stacks[stack]++; for (stack in stacks) if (stack) print stack, stacks[stack] * 1000 }' | sort
}

# are_right FLAGS COMMAND...: the flags are the compiler's, and the command then changes the program.
are_right() {
	local -a words
	read -ra words <<<"$1"
	compile "${words[@]}"
	true_lines >lines
	true_stacks >stacks
	holds "$(wc -l <stacks) > 5"
	"${@:2}"
	agree in.data
	pebt import -q in.data
	rm program*
	agree trace.pebt
}

agree() {
	diff lines <(rows 'select(.file) | "\(.file | split("/")[-1]):\(.line) \(.total_events / 1000)"' hot --children --by line "$1" | sort)
	diff stacks <(pebt export -q --to folded "$1" | sort)
}

compress() {
	objcopy "--compress-debug-sections=$1" program 2>err || skip "objcopy cannot write $1: $(<err)"
}

set_apart() {
	objcopy --only-keep-debug program program.debug
	objcopy --strip-all --add-gnu-debuglink program.debug program
}

share_with_a_copy() {
	needs_consumer dwz
	cp program program.copy
	dwz -m "$PWD/program.shared" program program.copy
}

run_case "DWARF 4 is right" are_right -gdwarf-4
run_case "DWARF 5 is right" are_right -gdwarf-5
compiler=clang++ run_case "Clang's DWARF is right" are_right -gdwarf-5
run_case "split DWARF is right" are_right -gsplit-dwarf
run_case "dwz's DWARF is right" are_right "" share_with_a_copy
run_case "a debug file is right" are_right "" set_apart
for method in zlib zlib-gnu zstd; do
	run_case "sections in $method are right" are_right "" compress "$method"
done

test_each_view_leads_to_the_users_own_line() {
	local address
	needs_zydis
	compile
	address=$(llvm-addr2line -aips -e program <addresses | awk -v line="inlined.cc:$LOOK_UP" '
		/^0x/ { address = $1; is_in_header = /\.h:/ }
		is_in_header && $NF == line && !found++ { print address }' | tr -d :)
	{ event && map_text 1 10 0 program && sample 2 10 "$address" "$address/$address"; } | make-perf-data | pebt import -q -
	rm program
	same "$(rows .own_line hot) $(rows .from_own_line branches --raw)" "$LOOK_UP $LOOK_UP"
	pebt hot | grep "inlined.cc:$LOOK_UP"
	pebt branches --raw | grep "\.h:[0-9]* from inlined.cc:$LOOK_UP"
	pebt report -q
	page_rows report.html new/index frames | jq "select(.isOwn) | .line" | grep -x "$LOOK_UP"
}

test_no_inline_leaves_the_real_function() {
	compile
	same "$(rows '"\(.symbol | split("(")[0]) \(.inlined) \(.samples)"' hot in.data --children --no-inline)" "tally null $(wc -l <addresses)"
	same "$(pebt export -q --to folded --no-inline in.data | cut -d '(' -f 1)" tally
}

test_pprof_has_the_inlined_lines_and_each_functions_first() {
	compile
	needs_consumer go
	pebt export -q in.data --to pprof -o run.pprof
	gzip -t <run.pprof
	go tool pprof -symbolize=none -raw run.pprof >raw
	grep -E "count_of.*inlined.cc:$LOOK_UP(:0)? s=$(grep -n 'int count_of' "$SOURCE" | cut -d : -f 1)\b" raw
	grep -E "tally.*inlined.cc:[0-9:]+ s=$(grep -n 'int tally' "$SOURCE" | cut -d : -f 1)\b" raw
}

test_a_listing_needs_no_branches_and_shows_the_source() {
	needs_zydis
	compile
	diff addresses <(rows 'select(.count == 1).addr' blocks in.data --annotate tally)
	pebt blocks in.data --annotate tally --sysroot / >listing
	grep -F 'sum += count_of(known, word);' listing
	grep "\.h:[0-9]* from inlined.cc:$LOOK_UP, in std::" listing
}

run_tests
