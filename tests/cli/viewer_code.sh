#!/usr/bin/env bash
# Finding and reading a C++ program's code in the report's page.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/viewer.sh
. "$SOURCE_DIR/tests/support/viewer.sh"

record_shop() {
	needs_source step
	build_shop built
	pebt record -q --exact --model built/shop
	pebt report -q
}

# shop FRAGMENT
shop() {
	shared record_shop
	visit "report.html#${1:-}"
}

# whole_name TEXT: of the function that has it.
whole_name() {
	nm -C built/shop | cut -d ' ' -f 3- | grep -F "$1"
}

test_two_instances_of_a_template_read_differently_and_each_box_opens_its_own() {
	shop view=flames
	same "$(page texts '[role=treeitem]' | grep ^total | cut -d '<' -f 1-2 | xargs)" "total<std::vector total<std::deque"
	click '[role=treeitem]' 'total<std::deque'
	visit "report.html$(evaluate location.hash)"
	press Enter
	same "$(page attribute h1 title)" "$(whole_name 'total<std::deque')"
	same "$(cells instructions address | sed -n 1p)" "$(printf 0x%x "0x$(nm -C built/shop | grep -F 'total<std::deque' | cut -d ' ' -f 1)")"
}

test_two_boxes_of_one_name_are_told_apart() {
	local file
	needs_source step
	for file in first second; do
		echo "static void work(int n) { for (volatile int i = 0; i != n; i++); } void (*$file)(int) = work;" >"$file.c"
	done
	echo 'extern void (*first)(int), (*second)(int); int main(void) { first(900000); second(300000); }' >main.c
	"$CC" -g -Wl,--build-id -o twins main.c first.c second.c
	pebt record -q --exact ./twins
	pebt report -q
	visit report.html#view=flames
	click '[role=treeitem]' main
	press ArrowDown ArrowRight Enter Enter
	page texts .title | grep -F second.c:1
}

test_search_and_links_find_an_inlined_function() {
	shop
	press /
	type_in discounted
	same "$(page texts '[role=option] :nth-child(2)' | cut -d '<' -f 1-2)" $'inlined in total<std::vector\ninlined in total<std::deque'
	press ArrowDown Enter
	same "$(page attribute h1 title) $(selected instructions inlined)" "$(whole_name 'total<std::deque') discounted"
	visit report.html#function=discounted
	same "$(page attribute h1 title) $(selected instructions inlined)" "$(whole_name 'total<std::vector') discounted"
}

test_a_filter_takes_a_whole_name_or_an_address() {
	local address
	shop view=hot
	click 'input[type=search]'
	type_in "$(whole_name 'total<std::deque')"
	same "$(cells functions function | cut -d '<' -f 1-2)" 'total<std::deque'
	address=$(address_of built/shop _Z5sweepv)
	visit "report.html#view=hot&filter=$(printf 0x%x $((address + 1)))"
	same "$(cells functions function)" 'sweep()'
	address=$(rows .start loops sweep)
	visit "report.html#view=loops&filter=$address"
	same "$(cells loops trips)" 131072.0
}

test_search_opens_an_address_and_a_stale_link_says_so() {
	local start address
	shop
	start=$(address_of built/shop _Z5sweepv)
	press /
	type_in "$start"
	press Enter
	same "$(selected instructions address) $(page count .note)" "$start 0"
	address=$(printf 0x%x $((start + 1)))
	visit "report.html#function=sweep&address=$address"
	same "$(selected instructions address): $(page texts .note)" "$start: $address is inside the instruction at $start."
	visit 'report.html#function=sweep&address=0x1'
	page texts .note | grep -F '0x1 is not in this function'
	visit 'report.html#function=sweep&line=main.cc:1'
	page texts .note | grep -F 'None of the code here is from main.cc:1'
	visit 'report.html#function=helper&start=0x1'
	page texts .note | grep -F 'None of that name is at 0x1'
	visit 'report.html#view=hot&event=cycles&thread=1&time=1-2'
	same "$(page texts 'aside .note' | grep -o 'no [a-z]*' | xargs)" "no event no thread no time"
	visit 'report.html#view=flames&zoom=gone'
	page texts .note | grep -F '"gone" was not seen'
}

test_a_cold_part_is_a_part_of_its_function() {
	local start
	shop
	start=$(address_of built/shop _Z8validatel.cold)
	press /
	type_in "$start"
	press Enter
	same "$(page texts h1) $(selected instructions address)" "validate(long) $start"
	same "$(page texts '[aria-label=instructions] .banner' | grep -v loop | xargs)" "its cold part its main part"
	visit 'report.html#view=loops&filter=validate'
	cells loops start trips | grep -x 'validate(long).cold+0x[0-9a-f]* 1000.0'
}

test_a_line_chooses_among_functions_of_one_name() {
	shop 'function=helper&line=stock.cc:7'
	same "$(page count .note) $(selected source line) $(page texts '[aria-label=source] .banner')" "0 7 stock.cc"
}

test_the_callees_of_an_exact_trace_are_the_commands() {
	shop function=compare_names
	same "$(cells callees callee share calls | sed /^0x/d)" \
		"$(rows "select(.callee and (.caller | startswith(\"compare_names\"))) | [.callee, $(percent share), .count] | join(\" \")" calls compare_names --no-inline)"
}

test_a_function_lists_its_own_loops() {
	shop function=look_up
	same "$(cells 'its loops' trips entries)" "$(rows '"\(.mean_trips).0 \(.entries)"' loops look_up)"
	same "$(cells 'its loops' loop | xargs)" "main.cc:$(shop_line 'wanted < SEARCHES') main.cc:$(shop_line 'the search')"
	click '[aria-label="its loops"] a' "main.cc:$(shop_line 'wanted < SEARCHES')"
	same "$(selected instructions address)" "$(rows .start loops look_up | sed -n 1p)"
}

test_the_top_finding_opens_on_the_instruction_with_the_most_samples() {
	needs_source perf
	shared record_shop
	pebt record -q -e cpu-clock -o sampled.pebt built/shop reserve
	pebt report -q sampled.pebt -o sampled.html
	visit sampled.html
	click '.finding h3 a' reserve
	same "$(selected instructions samples)" "$(cells instructions samples | sort -rn | sed -n 1p)"
}

test_a_long_line_can_be_read_whole_by_keys_and_the_source_can_be_widened() {
	local text width pane='[aria-label=source]'
	shop "function=look_up&line=main.cc:$(shop_line 'the search')"
	text=$(grep -o 'found +=.*' built/main.cc)
	same "$(page texts '.source-pane .details')" "$text"
	holds "$(page width "$pane") > 550"
	same "$(page isEndOnScreen "$pane $CELL" "$text")" false
	click "$pane $CELL" "$text"
	press ArrowRight ArrowRight
	same "$(page isEndOnScreen "$pane $CELL" "$text")" true
	width=$(page width "$pane")
	press Tab ArrowRight
	holds "$(page width "$pane") > $width + 60"
	drag '[role=separator]' 0.5 -60
	holds "$(page width "$pane") < $width - 150"
}

test_back_returns_to_the_same_place() {
	local place
	window 1280 400
	shop
	click '[aria-label="hottest functions"] a' 'sweep()'
	go_back
	holds "$(page scrolled main) > 0"
	same "$(page focused) $(selected 'hottest functions' function) $(page isOnScreen "$LINK" 'sweep()')" "hottest functions sweep() true"
	window 1280
	visit report.html#function=main
	click '[aria-label=callees] [role=rowgroup] .number'
	press End
	place="$(page scrolled '[aria-label=callees]') $(selected callees callee at)"
	holds "${place%% *} > 0"
	press Enter
	go_back
	same "$(page focused) $(page scrolled '[aria-label=callees]') $(selected callees callee at)" "callees $place"
}

test_memory_opens_on_the_event_that_has_accesses_and_is_marked_as_modelled() {
	shop
	page texts .origin | grep -F 'Modelled, and not measured: mispredicts.'
	click "$TAB" Memory
	same "$(cells rows samples | xargs)" "$(rows .samples mem --top 0 | head -n "$(page count '[role=rowgroup] > *')" | xargs)"
	page texts .origin | grep -F 'Modelled, and not measured: modelled-miss-samples'
}

test_every_view_fits_a_phone() {
	local title
	window 390
	shop function=look_up
	for title in source flow calls Summary Functions 'Flame graph' Branches Loops Memory Trace; do
		click "$TAB" "$title"
		is_empty "$(page clipped 'body, main')"
	done
}

run_in_browsers
