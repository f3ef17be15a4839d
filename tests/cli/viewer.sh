#!/usr/bin/env bash
# The report's page, in Chromium and Firefox, by clicks and keys. Its numbers are checked against the commands'.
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
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"
# shellcheck source=tests/support/viewer.sh
. "$SOURCE_DIR/tests/support/viewer.sh"

GOLDEN=$SOURCE_DIR/testdata/golden

# in.data, in which the functions f1 to f400 are ever colder.
many_functions() {
	local number address
	needs_zydis
	for number in {1..400}; do
		echo "int f$number(int x) { return x * $number; }"
	done >many.c
	echo 'int main(void) { return 0; }' >>many.c
	"$CC" -g -no-pie -Wl,--build-id -o many many.c
	{
		event
		map_text 1 10 0 many
		nm many | sed -n 's/ T f\([0-9]*\)$/ \1/p' | while read -r address number; do
			period=$((1000 - number)) sample 2 10 "0x$address"
		done
	} | make-perf-data >in.data
}

# trace.pebt, of ./loop. One branch is often mispredicted, and a rare one always.
mispredicted_loop() {
	local turn
	build_loop
	{
		loop_header
		every_phase 8
		for turn in {1..20}; do
			stack "back/top/$((3 << 4 | (turn % 4 ? PREDICTED : MISPREDICTED)))" "return/after/$((turn << 4 | PREDICTED))" call/leaf
		done
		stack "skip/skipped/$MISPREDICTED" back/top
	} | make-perf-data | pebt import -q -
}

chains() {
	{
		chain main 7/7 1000000 c b a
		chain worker 7/8 2000000 c a
		chain worker 7/8 4000000 b b b a
		chain main 7/7 3000000 d a
	} | pebt import -q -
}

test_it_opens_on_the_findings_of_the_summary_which_lead_to_their_code() {
	needs_libdw
	needs_source step
	build_example
	pebt record -q --exact ./example 1000 >/dev/null
	open_report --sysroot /
	same "$(page texts '.finding h3 + p')" "$(rows .evidence summary)"
	same "$(page texts '.finding code')" "$(rows .command summary)"
	same "$(page texts '.finding pre' | sed -n 1p)" \
		"$(sed -n "$(rows .line summary | sed -n 1p)s/^\t*//p" "$SOURCE_DIR/testdata/programs/example.c")"
	click '.finding h3 a'
	same "$(page texts h1) $(selected instructions address)" "$(rows '"\(.symbol) \(.addr)"' summary | sed -n 1p)"
}

test_search_finds_the_coldest_function_and_opens_its_code() {
	many_functions
	open_report in.data
	press /
	type_in f40
	same "$(page texts '[role=option] :first-child' | xargs)" "f40 f400"
	press ArrowDown Enter
	same "$(page texts h1)" f400
	same "$(cells instructions address)" "$(objdump -d --no-show-raw-insn --disassemble=f400 many | sed -n 's/^ *\([0-9a-f]*\):\t.*/0x\1/p')"
	press /
	type_in "$(printf 0x%x $(($(address_of many f300) + 2)))"
	click '[role=option]'
	same "$(page texts h1)" f300
}

test_a_long_table_keeps_its_headings_and_draws_only_what_is_near() {
	many_functions
	open_report in.data
	click "$TAB" Functions
	press End
	same "$(selected functions function)" f400
	same "$(page isOnScreen "$LINK" f400) $(page isOnScreen "$HEADING" samples)" "true true"
	holds "$(page count '[role=row]') < 100"
	click 'input[type=search]'
	type_in f39
	same "$(page texts '.tools [role=status]')" "11 of 400 functions"
	pebt report -q in.data --top 3
	visit 'report.html#view=hot&sort=cycles&reverse=yes'
	same "$(cells functions function | xargs)" "f400 f399 f398"
}

test_a_few_keys_reach_everything() {
	local stops=0
	mispredicted_loop
	open_report
	holds "$(page count 'a:not([tabindex="-1"]), input, select, [tabindex="0"]') <= 12"
	evaluate "document.querySelector('nav a').focus() ?? []"
	press ArrowRight ArrowRight ArrowRight Enter
	same "$(page focused)" branches
	press ArrowUp ArrowRight ArrowRight ArrowRight ArrowRight Enter
	same "$(page texts '[aria-sort]')" mispredicts
	press ArrowDown Enter
	same "$(page focused) $(selected instructions address)" "instructions ${AT[back]}"
	evaluate "document.querySelector('nav [aria-current]').focus() ?? []"
	until [[ $(page focused) == instructions ]]; do
		press Tab
		stops=$((stops + 1))
		holds "$stops <= 3"
	done
}

test_branches_are_the_commands_and_rank_by_count_of_mispredicts() {
	mispredicted_loop
	open_report
	click "$TAB" Branches
	click "$TAB" target
	same "$(cells branches share count mispredicts 'miss rate' kind taken | sort)" \
		"$(rows "[$(percent share), .count, .mispredicts // \"-\", $(percent mispredict_rate), .kind, $(percent 'taken_share // .target_share')] | join(\" \")" branches | sort)"
	click "$HEADING" mispredicts
	same "$(cells branches mispredicts | xargs)" "5 1 0 -"
	click "$HEADING" mispredicts
	same "$(cells branches mispredicts | xargs)" "0 1 5 -"
	click "$HEADING" 'miss rate'
	same "$(cells branches mispredicts | xargs)" "1 5 0 -"
}

test_a_branch_is_one_row_with_the_mispredicts_of_all_its_targets() {
	build_loop
	{
		loop_header
		stack "return/after/$MISPREDICTED"{,} "return/done/$MISPREDICTED"{,} "back/top/$MISPREDICTED"{,,}
	} | make-perf-data | pebt import -q -
	open_report
	click "$TAB" Branches
	click "$HEADING" mispredicts
	same "$(cells branches mispredicts | xargs)" "4 3"
	click "$LINK" '2 targets'
	same "$(cells branches mispredicts kind | xargs)" "2 ret 2 ret"
}

test_a_branch_leads_to_its_instruction_and_back_returns_to_its_row() {
	local label
	mispredicted_loop
	label=$(printf loop+0x%x $((AT[skip] - AT[loop])))
	open_report
	click "$TAB" Branches
	click "$HEADING" from
	click "$LINK" "$label"
	same "$(selected instructions address)" "${AT[skip]}"
	same "$(evaluate location.hash)" "#function=loop&address=${AT[skip]}"
	go_back
	same "$(page texts '[aria-sort]') $(selected branches from)" "from $label"
}

test_a_link_names_its_function_and_a_changed_one_is_followed() {
	mispredicted_loop
	pebt report -q
	visit 'report.html#function=leaf'
	same "$(page texts h1) $(cells instructions address | sed -n 1p)" "leaf ${AT[leaf]}"
	evaluate "(location.hash = '#function=loop') && []"
	browser settle
	press End ArrowUp
	visit "report.html$(evaluate location.hash)"
	same "$(page texts h1) $(selected instructions address)" "loop $(cells instructions address | tail -n 2 | sed -n 1p)"
	visit 'report.html#function=absent'
	page texts .note | grep -F 'No function "absent"'
}

test_a_listing_has_the_counts_of_blocks_and_the_calls_of_branches() {
	mispredicted_loop
	pebt report -q
	visit 'report.html#function=loop'
	same "$(cells instructions address count taken)" \
		"$(rows "[.addr, if .addr == .block and .count > 0 then .count else \"-\" end, $(percent taken_share)] | join(\" \")" blocks --annotate loop)"
	window 1800
	same "$(page count '.flow g')" "$(rows 'select(.symbol == "loop") | .start' blocks | wc -l)"
	same "$(cells callees callee calls)" "$(rows '"\(.callee) \(.count)"' calls loop)"
	page count '.histogram i' | grep -vx 0
	click '[aria-label=callees] a' leaf
	same "$(cells callers caller calls)" "$(rows '"\(.caller) \(.count)"' calls leaf)"
}

test_source_instructions_and_flow_follow_each_other() {
	local step loop
	needs_libdw
	needs_source step
	build_example
	pebt record -q --exact --no-callers ./example 1000 >/dev/null
	step=$(grep -n 'n = n % 2' "$SOURCE_DIR/testdata/programs/example.c" | cut -d : -f 1)
	open_report --sysroot /
	click "$TAB" Loops
	loop=$(rows 'select(.symbol == "collatz_length") | "\(.entries) \(.mean_trips * 10 | round / 10)"' loops)
	same "$(selected loops entries trips)" "$loop"
	press Enter
	page texts .banner | grep -F "loop: ${loop#* } trips"
	click "$CELL" 'n = n % 2'
	same "$(selected instructions line)" "$step"
	same "$(page cells instructions .marked line | uniq)" "$step"
	click "$TAB" flow
	click '.flow g'
	same "$(selected instructions address)" "$(address_of example collatz_length)"
	click "$TAB" source
	holds "$(selected source line) < step"
}

test_inlined_code_is_named_and_its_lines_are_listed() {
	needs_libdw
	pebt report -q "$GOLDEN/inlined.pebt"
	rows 'select(.inlined) | "\(.symbol)\t\(.addr)\t\(.file | split("/")[-1]):\(.line)"' hot --by instruction "$GOLDEN/inlined.pebt" >inlined
	IFS=$'\t' read -r symbol address line <inlined
	visit "report.html#function=$symbol&address=$address"
	page texts .details | grep "$line in .*, inlined at "
	[[ $(selected instructions inlined) != - ]]
	cells source line | grep -x "${line#*:}"
}

test_numbers_are_whole_and_the_listing_is_there_at_any_width() {
	local width
	needs_libdw
	needs_zydis
	printf '#line 123456\nint main(void) {\n#line 7 "other.h"\nreturn 0; }\n' >far.c
	"$CC" -g -no-pie -Wl,--build-id -o far far.c
	record_in far "$(address_of far main)"
	pebt report -q in.data
	for width in 1280 390; do
		window "$width"
		visit 'report.html#function=main'
		same "$(page isOnScreen "[aria-label=instructions] $CELL" 123456) $(page isOnScreen "$CELL" push)" "true true"
		is_empty "$(page clipped ".number, $HEADING, body, main")"
	done
	same "$(cells instructions line | uniq | xargs)" "123456 -"
	click "$TAB" source
	same "$(selected source line) $(page isOnScreen "$CELL" 123456)" "123456 true"
}

test_callers_and_totals_count_each_sample_once_however_it_recurses() {
	chains
	open_report
	click "$TAB" Functions
	same "$(cells functions function share total | sort)" \
		"$(rows "[.symbol, $(percent share), $(percent total_share)] | join(\" \")" hot --children | sort)"
	click "$LINK" b
	same "$(cells callers caller share samples)" "$(rows "select(.callee == \"b\") | [.caller, $(percent share), .count] | join(\" \")" calls b)"
	same "$(cells callees callee share samples)" "$(rows "select(.caller == \"b\") | [.callee, $(percent share), .count] | join(\" \")" calls b)"
}

test_an_exact_trace_has_a_flame_graph_of_its_contexts() {
	needs_source step
	build uneven_calls -O0 -g
	pebt record -q --exact ./uneven_calls
	open_report
	click "$TAB" 'Flame graph'
	click '[role=treeitem]' heavy
	same "$(page texts '[role=treeitem]' | tail -3 | xargs)" "main heavy work"
}

test_the_flame_graph_zooms_inverts_and_leads_to_code() {
	chains
	open_report
	click "$TAB" 'Flame graph'
	same "$(page texts '[role=treeitem]' | xargs)" "all a b d c b c b"
	same "$(evaluate "[...document.querySelectorAll('[aria-level=\"3\"]')].map((box) => box.style.width)" | xargs)" "50% 30% 20%"
	click '[role=treeitem]' b
	visit "report.html$(evaluate location.hash)"
	same "$(page texts '[role=treeitem]' | xargs)" "all a b b c b"
	press ArrowDown ArrowRight
	same "$(page texts '.details > *' | xargs)" "10.0% 1.0 ms c prog"
	press Enter Enter
	same "$(page texts h1)" c
	go_back
	click "$TAB" inverted
	same "$(page texts '[aria-level="2"]' | sort | xargs)" "b c d"
}

test_the_choice_of_event_and_thread_is_that_of_the_commands() {
	local event tid
	build_loop
	varied_trace 1 200
	open_report 1.pebt
	click "$TAB" Functions
	choose event 1
	choose thread 1
	event=$(evaluate "new URLSearchParams(location.hash).get('event')")
	tid=$(evaluate "new URLSearchParams(location.hash).get('thread')")
	same "$event" instructions
	same "$(cells functions samples instructions | sort)" "$(rows '"\(.samples) \(.events)"' hot 1.pebt --event "$event" --tid "$tid" | sort)"
	click "$TAB" instruction
	same "$(cells instructions samples instructions | sort)" \
		"$(rows '"\(.samples) \(.events)"' hot 1.pebt --by instruction --event "$event" --tid "$tid" | sort)"
	click "$TAB" Summary
	page texts .note | grep "findings are those of all threads.*--tid $tid"
	click "$TAB" Branches
	click "$TAB" target
	page texts .note | grep "of all threads.*--tid $tid"
	same "$(cells branches count | sort)" "$(rows .count branches 1.pebt --event "$event" | sort)"
}

test_memory_is_the_commands_in_each_grouping() {
	local by latency
	build_loop
	{
		fields=$((USUAL_FIELDS | 1 << 3 | 1 << 14 | 1 << 15)) event
		map_text 1 10 0 loop
		for latency in {1..9}; do
			tid=$((10 + latency % 2)) data_address=$((0x7000 + latency % 2 * 8)) tail="8:$((latency * 30)) 8:0x68800842" sample 2 10 "${AT[body]}"
		done
		data_address=0x7020 tail="8:4 8:0x68100144" sample 2 10 "${AT[leaf]}"
	} | make-perf-data >in.data
	open_report in.data
	page count '.histogram i' | grep -vx 0
	click "$TAB" Memory
	for by in function level page cache-line variable field sharing instruction; do
		click "main $TAB" "${by/-/ }"
		same "$(cells rows samples 'total latency')" "$(rows '"\(.samples) \(.total_latency)"' mem in.data --by "$by")"
	done
	click "$LINK"
	same "$(selected instructions address)" "${AT[body]}"
}

# The columns of the timeline's table, and the same from the command, for the interval in the link.
agrees_with_hot() {
	same "$(cells functions function samples | sed '/ 0$/d' | sort)" \
		"$(rows '"\(.symbol) \(.samples)"' hot --top 0 --time "$(evaluate "new URLSearchParams(location.hash).get('time')")" | sort)"
}

test_a_dragged_interval_selects_as_the_commands_do() {
	awk 'BEGIN { for (ms = 0; ms < 3000; ms++)
		printf "server 7/%d %.3f: 1000000 cpu-clock:\n\t%s010 %s+0x10 (/x/prog)\n\ta010 a+0x10 (/x/prog)\n\n",
			7 + ms % 2, 5 + ms / 1000, name = ms < 1000 ? "b" : ms < 2000 ? "c" : "d", name }' | pebt import -q -
	open_report
	click "$TAB" Timeline
	same "$(page texts .lane | xargs)" "server 7 server 8"
	drag .lanes 0.9 0.5
	same "$(cells functions function | xargs)" "d c a"
	agrees_with_hot
	press ArrowLeft Shift+ArrowLeft
	agrees_with_hot
	drag .lanes 0.4 0.6
	same "$(cells functions function share | sed -n 1p)" "c 100.0%"
	click "$TAB" 'Flame graph'
	same "$(page texts '[role=treeitem]' | xargs)" "all a c"
	go_back
	press Escape
	same "$(cells functions samples | xargs)" "1000 1000 1000 0"
}

test_a_stall_leads_to_its_interval_and_its_wait() {
	local time waits=$GOLDEN/waits.pebt
	open_report "$waits"
	same "$(page texts '.finding h3 + p')" "$(rows .evidence summary "$waits")"
	click a 'On the timeline'
	time=$(rows .command summary "$waits" --top 1 | grep -o -- '--time [^ ]*')
	same "$(cells functions function samples | sed -n 1p)" "$(rows '"\(.symbol) \(.samples)"' hot "$waits" --event off-cpu --time "${time#* }" --top 1)"
	same "$(page count .chosen)" 1
	same "$(page texts .lane | sed -n '1s/.* //p')" "$(evaluate "new URLSearchParams(location.hash).get('thread')")"
}

test_go_names_lose_their_import_paths_unless_two_need_them() {
	printf 'prog 1/1 1.1: %d cycles: %d010 %s+0x10 (/x/prog)\n' 3 1 example.com/json/scan.Next 2 2 math/rand.Read 1 3 crypto/rand.Read | pebt import -q -
	open_report
	same "$(cells 'hottest functions' function | xargs)" "scan.Next math/rand.Read crypto/rand.Read"
	visit report.html#function=scan.Next
	same "$(page attribute h1 title)" example.com/json/scan.Next
}

test_names_stay_text() {
	local name='<img src=x onerror=alert(1)>"&amp;+%'
	build_loop
	objcopy --redefine-sym "leaf=$name" loop
	host='</script><i>host' varied_trace 1 200
	mv 1.pebt '<u>.pebt'
	open_report '<u>.pebt' --base '<u>.pebt'
	same "$(page texts .trace-name)" '<u>.pebt'
	click "$TAB" Trace
	page texts pre | grep -F '</script><i>host'
	click "$TAB" Functions
	click "$LINK" "$name"
	same "$(page texts h1) $(page count 'img, u')" "$name 0"
}

test_every_view_tells_of_losses_and_damage() {
	local title
	build_loop
	{
		loop_header
		stack back/top return/after call/leaf
		stack back/top call/never
		echo record 2 0 8:1 8:7 "$(trailer 2 10)"
	} | make-perf-data | pebt import -q -
	head -c -1 trace.pebt | exits 3 pebt report -
	visit report.html
	page texts li | grep -F "left out 1 of 3 ranges"
	for title in Summary Functions Branches Timeline; do
		click "$TAB" "$title"
		page texts .note | grep -F "lost 7 records"
		page texts .note | grep -F "cut short or damaged"
	done
	same "$(page count .loss)" 1
	head -c -1 trace.pebt >cut.pebt
	pebt recover -q cut.pebt -o recovered.pebt || (($? == 3))
	pebt report -q recovered.pebt || (($? == 3))
	visit report.html#function=loop
	page texts .note | grep -F "cut short or damaged"
}

test_a_page_that_was_cut_short_says_so() {
	pebt report -q "$GOLDEN/counted.pebt"
	head -c -1000 report.html >cut.html
	visit cut.html
	page count .waiting | grep -x 1
}

test_it_follows_the_readers_dark_or_light() {
	local colours="((style) => [style.color, style.backgroundColor].map((colour) => colour.match(/\\d+/)[0] > 128))(getComputedStyle(document.body))"
	open_report "$GOLDEN/counted.pebt"
	same "$(evaluate "$colours" | xargs)" "false true"
	colour_scheme dark
	visit report.html
	same "$(evaluate "$colours" | xargs)" "true false"
}

# has_views TRACE TITLE...: each of them is drawn, and so is the code of the hottest function.
has_views() {
	local title
	window 390
	open_report "$GOLDEN/$1.pebt"
	same "$(page texts "header $TAB")" "$(printf '%s\n' "${@:2}")"
	for title in "${@:2}"; do
		click "$TAB" "$title"
		is_empty "$(page clipped 'body, main')"
		is_empty "$(page texts main | sed -En '/\<(NaN|undefined|null|Infinity)\>/p')"
		[[ $title == Functions || $title == Branches ]] || continue
		click "$LINK"
		cells instructions address | grep ^0x
	done
}

more_cases() {
	browser_case "a page makes sense of a lone stack with no IP" has_views lbr Summary Functions Branches Trace
	browser_case "a page makes sense of a branch trace" has_views bts Summary Functions Branches Trace
	browser_case "a page makes sense of samples with no names" has_views pebs Summary Functions Memory Trace
	browser_case "a page makes sense of samples with no branches" has_views perf Summary Functions 'Flame graph' Timeline Trace
}

run_in_browsers
