#!/usr/bin/env bash
# What `pebt report` puts in its page. viewer.sh tests what a browser makes of that.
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
# shellcheck source=tests/support/page.sh
. "$SOURCE_DIR/tests/support/page.sh"

GOLDEN=$SOURCE_DIR/testdata/golden

test_every_golden_trace_gives_tables_whose_columns_are_of_one_length() {
	local trace
	for trace in "$GOLDEN"/*.pebt; do
		[[ $trace != */totals.pebt ]] || continue # it has no samples
		pebt report -q "$trace" -o "${trace##*/}.html"
		page_part "${trace##*/}.html" 'new/(index|samples|branches|calls|loops|flow|code-.*)'
	done >parts.json
	same "$(jq '.[] | objects | [.[] | length] | unique | length <= 1' parts.json | sort -u)" true
}

test_the_page_is_the_same_on_any_number_of_threads() {
	build_loop
	varied_trace 1 200
	pebt report -q 1.pebt --threads 1 -o one.html
	pebt report -q 1.pebt --threads 4 -o four.html
	cmp one.html four.html
}

test_every_file_of_the_viewer_is_built_in() {
	local folder=$SOURCE_DIR/lib/render/page/viewer
	same "$(grep -oE '[a-z_/]+\.(html|css|js)' "$folder/files.am" | sort)" \
		"$(find "$folder" \( -name '*.html' -o -name '*.css' -o -name '*.js' \) -printf '%P\n' | sort)"
}

test_the_viewers_modules_depend_one_way() {
	(cd "$SOURCE_DIR/lib/render/page/viewer" && grep -ro --include '*.js' 'from "viewer/[^"]*";') |
		sed -E 's|:from "viewer/(.*)";| \1|' >imports
	holds "$(wc -l <imports) > 100"
	tsort imports >/dev/null
	sed -E 's|/[^ ]*||g' imports | tsort >/dev/null
}

test_source_is_quoted_only_near_the_code_and_can_be_left_out() {
	needs_zydis
	needs_libdw
	{
		echo '/* far above */'
		printf '\n%.0s' {1..9}
		printf 'int main(void)\n{\n\treturn 42;\n}\n'
	} >quoted.c
	"$CC" -g -no-pie -Wl,--build-id -o quoted quoted.c
	record_in quoted "$(address_of quoted main)"
	exits 0 pebt report in.data --sysroot /
	said "it quotes lines of 1 source file"
	same "$(page_rows report.html 'new/source-.*' lines | jq -r 'select(.text != "") | "\(.line) \(.text)"')" "11 int main(void)
12 {
13     return 42;
14 }"
	pebt report -q in.data --sysroot / --no-source
	is_empty "$(page_parts report.html | sed -n /source/p)"
}

test_a_file_that_is_no_source_is_never_quoted() {
	needs_zydis
	needs_libdw
	echo 'a secret' >id_rsa
	"$CC" -g -no-pie -Wl,--build-id -o quoting -x c - <<<$'#line 1 "id_rsa"\nint main(void) { return 0; }'
	record_in quoting "$(address_of quoting main)"
	same "$(rows '"\(.file | ltrimstr(env.PWD)):\(.line)"' hot in.data --by line)" /id_rsa:1
	pebt report -q in.data --sysroot /
	is_empty "$(page_parts report.html | sed -n /source/p)"
}

test_a_large_program_has_its_cold_code_only_around_its_samples_unless_all_is_asked_for() {
	needs_zydis
	printf '.globl %s\n.type %s, @function\n%s: .fill %d, 1, 0x90\nret\n.size %s, . - %s\n' \
		main{,,} 100000 main{,} cold{,,} 1000 cold{,} >large.s
	"$CC" -no-pie -Wl,--build-id,-z,noexecstack -o large large.s
	record_in large "$(address_of large main)"{,} $(($(address_of large cold) + 500))
	pebt report -q in.data
	same "$(page_rows report.html 'new/code-.*' runs | jq .length | xargs)" "100001 64"
	pebt report -q in.data --all-code
	same "$(page_rows report.html 'new/code-.*' runs | jq .length | xargs)" "100001 1001"
}

# Its many stacks make the bins widen, so that the page stays small.
test_the_slices_of_time_are_few_and_add_up_to_the_samples() {
	awk 'BEGIN { srand(1); for (i = 0; i < 200000; i++) printf "prog 1/1 %.6f: 7 cycles: %x f+0x1 (/x/prog)\n", 1 + i / 1e4, 4096 + int(rand() * 600) }' |
		pebt import -q -
	pebt report -q
	same "$(page_part report.html new/times | jq -r '.slices | "\(.samples | add) \(.bin | length <= 100000)"')" "200000 true"
	same "$(page_part report.html new/times | jq '.slices | [.bin, .samples] | transpose | map(select(.[0] == 9)[1]) | add')" \
		"$(rows .samples hot --time "$(page_part report.html new/times | jq -r '"\(9 * .binWidth)ns-\(10 * .binWidth)ns"')")"
}

test_the_costs_of_a_comparison_get_no_notes_about_hardware() {
	needs_source step
	pebt record -q --exact --model true
	exits 0 pebt report trace.pebt --base trace.pebt
	is_empty "$(sed -n '/precise\|no blocks/p' err)"
}

test_a_history_is_never_overwritten_and_needs_exact_traces() {
	cp "$GOLDEN/counted.pebt" old.pebt
	exits 1 pebt report "$GOLDEN/counted.pebt" --history old.pebt -o old.pebt
	cmp "$GOLDEN/counted.pebt" old.pebt
	exits 1 pebt report --history "$GOLDEN/perf.pebt"
	said "no exact counts"
	[[ ! -e report.html ]]
}

test_nothing_to_show_leaves_no_page() {
	{ event && sample 2 10 1; } | make-perf-data >in.data
	exits 1 pebt report in.data --pid 99
	[[ ! -e report.html ]]
	exits 1 pebt report in.data -o in.data
	exits 2 pebt report in.data --threshold 1
}

test_both_sides_of_a_comparison_may_come_from_pipes() {
	exits 0 pebt report <(cat "$GOLDEN/counted.pebt") --base <(cat "$GOLDEN/counted.pebt")
	same "$(page_parts report.html | cut -d / -f 1 | uniq | xargs)" "new page base"
}

run_tests
