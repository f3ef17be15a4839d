#!/usr/bin/env bash
# Comparisons and histories in the report's page.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"
# shellcheck source=tests/support/repository.sh
. "$SOURCE_DIR/tests/support/repository.sh"
# shellcheck source=tests/support/viewer.sh
. "$SOURCE_DIR/tests/support/viewer.sh"

build_shops() {
	build_shop base &
	build_shop new -DSTOCK=200000 -DCOLD_TRIPS=3000 -DBOUND=0x4000000 -DSEARCHES=40 -DCOMPARISONS=3000 -DPAGES=1000
	wait $!
}

compare_shops() {
	local side
	needs_source step
	shared build_shops
	for side in base new; do
		pebt record -q --exact -o "$side.pebt" "$side/shop"
	done
	pebt report -q new.pebt --base base.pebt
	exits 4 pebt diff base.pebt new.pebt --format json
}

# follow TEXT: opens the entry of that function.
follow() {
	shared compare_shops
	visit report.html
	click 'article h3 a' "$1"
}

# differing HEADING...: the cells of the rows that are marked.
differing() {
	page cells 'both builds' .differs "$@"
}

test_of_two_static_functions_the_one_that_regressed_opens() {
	follow helper
	same "$(selected 'both builds' 'base source' 'new source' base new)" "stock.cc:7 stock.cc:7 100000 200000"
	go_back
	click 'article td a' stock.cc
	same "$(cells 'both builds' 'base source' 'new source' | grep -o '[a-z]*\.cc' | uniq)" stock.cc
	click '.note a' orders.cc
	same "$(cells 'both builds' 'base source' 'new source' | grep -o '[a-z]*\.cc' | uniq) $(cells lines change | uniq)" "orders.cc 0"
}

# The loader has functions of the C library's names, and the page has the library under its whole file name.
test_a_function_of_the_c_library_is_not_the_loaders() {
	local side
	needs_source step
	echo 'int strcmp(const char *a, const char *b) { int i = 0; while (a[i] && a[i] == b[i]) i++; return a[i] - b[i]; }' >own.c
	"$CC" -g -fno-builtin -shared -fPIC -Wl,--build-id,-soname,libc_like.so.6 -o libc_like.so.6 own.c
	echo 'int strcmp(const char *, const char *); int main(int count, char **) { for (int i = 0; i < 9 * count; i++) strcmp("a", "a"); }' >main.c
	"$CC" -g -fno-builtin -Wl,--build-id,-rpath,"$PWD" -o program main.c libc_like.so.6
	pebt record -q --exact -o base.pebt ./program
	pebt record -q --exact -o new.pebt ./program 2
	pebt report -q new.pebt --base base.pebt
	visit 'report.html#compare=strcmp&object=libc_like.so'
	page texts .title | grep -F libc_like.so.6
	same "$(cells 'both builds' base new | sed -n 1p)" "9 18"
}

test_a_call_leads_to_its_line_and_to_the_library() {
	follow compare_names
	same "$(selected lines line)" "main.cc:$(shop_line 'sink = strcmp')"
	selected 'both builds' 'new code' | grep ^call
	go_back
	click 'article p a' strcmp
	page texts .title | grep -F libc.so
}

test_a_regression_in_a_cold_part_opens_on_that_loop() {
	follow validate
	same "$(selected lines line)" "main.cc:$(shop_line 'retry < COLD_TRIPS')"
	selected 'both builds' 'in base' 'in new' | grep 'cold .* cold'
	same "$(differing 'base code' 'new code' | grep -o '0x[0-9a-f]*' | xargs printf '%d ')" "1000 3000 "
	go_back
	click 'article td a' "main.cc:$(shop_line 'in the cold part')"
	same "$(selected lines line) $(page count .note)" "main.cc:$(shop_line 'in the cold part') 0"
}

test_a_name_that_fits_several_functions_leads_to_the_others_too() {
	shared compare_shops
	visit 'report.html#compare=total'
	page texts .note | grep -F 'also fits: total<std::deque'
}

test_a_large_constant_is_no_address() {
	follow sweep
	same "$(differing 'base code' 'new code' | grep -o '0x[0-9a-f]*' | xargs)" "0x2000000 0x4000000"
}

test_a_cause_in_inlined_library_code_is_the_users_line_under_a_short_heading() {
	local line
	line=main.cc:$(shop_line 'the search')
	follow look_up
	same "$(page texts h1) $(selected lines line)" "look_up(...) $line"
	selected 'both builds' 'new source' | grep -x ".*\.h:[0-9]* from $line"
	go_back
	page texts 'article td a' | grep -x "block at $line"
	holds "$(page texts "a, h3, $CELL" | wc -L) < 100"
}

test_two_stripped_builds_show_the_code_that_changed() {
	local side
	needs_source step
	shared build_shops
	for side in base new; do
		mkdir "stripped-$side"
		strip -o "stripped-$side/shop" "$side/shop"
		pebt record -q --exact -o "$side.pebt" "stripped-$side/shop"
	done
	open_report new.pebt --base base.pebt --metric instructions
	click 'article h3 a'
	same "$(page texts h1)" "$(address_of new/shop _Z8validatel.cold) (shop)"
	same "$(selected 'both builds' base new)" "100000 300000"
	click '.note a' "$(address_of new/shop _Z5sweepv)"
	same "$(cells 'both builds' 'in base' | sed -n 1p)" "$(address_of base/shop _Z5sweepv)"
	same "$(differing 'base code' 'new code' | grep -o '0x[0-9a-f]*' | xargs)" "0x2000000 0x4000000"
}

test_a_regression_in_a_second_event_shows_that_events_counts() {
	local side
	needs_source perf
	shared build_shops
	for side in base new; do
		pebt record -q -e cpu-clock -e page-faults/period=1/ -o "$side.pebt" "$side/shop" reserve
	done
	open_report new.pebt --base base.pebt
	is_empty "$(page texts '[aria-label="new functions"] a' | sed -n /reserve/p)"
	click 'article td a' "main.cc:$(shop_line 'the fault')"
	same "$(selected 'both builds' new) $(selected lines change)" "1000 +1000"
}

test_the_flame_graph_of_the_difference_leads_through_lines_to_both_builds() {
	shared compare_shops
	visit report.html
	click "$TAB" Difference
	same "$(page texts '.details b')" "$(jq -r '.regressions[] | select(.object == null) | "+\(.change * 1000 | round / 10)%"' out | sed '/\./!s/%/.0%/')"
	same "$(page texts '[role=treeitem]' | grep -E '^(helper|count_|sweep)' | sort | xargs)" \
		"count_orders(long) count_stock(long) +100.0% helper(long) helper(long) +100.0% sweep() +100.0%"
	same "$(cells lines line | sed -n 1p)" "main.cc:$(shop_line 'retry < COLD_TRIPS')"
	click '[role=treeitem]' 'helper(long) +'
	page texts .details | grep -F stock.cc:13
	same "$(cells lines line change | sed -n '/+/p' | sort | xargs)" "stock.cc:6 +300000 stock.cc:7 +300000"
	click "$LINK" stock.cc:7
	same "$(selected 'both builds' 'new source' base new)" "stock.cc:7 100000 200000"
}

# edited SCRIPT: compares a program with what sed makes of it, built in the same place.
edited() {
	local side loop='for (long i = 0; i < 1000; i++)'
	needs_source step
	needs_libdw
	printf '%s\n' 'volatile long x;' 'static inline __attribute__((always_inline)) void step(long i) { x += i * 3; }' \
		'void work(void) {' "$loop step(i);" "$loop x ^= 5;" '}' 'int main(void) { work(); }' >edit.c
	for side in base new; do
		"$CC" -g -Wl,--build-id -o edit edit.c
		pebt record -q --exact -o "$side.pebt" ./edit
		[[ $side == new ]] || sed -i "$1" edit.c
	done
	pebt report -q new.pebt --base base.pebt --metric instructions
}

test_lines_that_an_edit_moved_are_compared_with_their_former_selves() {
	edited '3a x = 7;\nx = 8;
		5s/1000/90000/'
	visit report.html#compare=work
	same "$(cells lines line change | sed -n '1p; /:6 /p' | xargs)" "edit.c:7 +$((89000 * 6)) edit.c:6 0"
}

test_a_line_keeps_its_cost_when_its_callee_is_no_longer_inlined() {
	local base new
	edited 's/inline __attribute__((always_inline))//'
	visit report.html#compare=work
	read -r base new < <(cells lines line base new | sed -n 's/^edit.c:4 //p')
	holds "$base > 10000 && $new > $base && $new < 2 * $base"
	is_empty "$(cells lines line | sed -n /:2/p)"
}

test_a_renamed_function_is_compared_under_either_name() {
	local name
	edited 's/work/labour/; 5s/1000/90000/'
	for name in work labour; do
		visit "report.html#compare=$name"
		same "$(page texts h1) $(page count .note) $(cells lines change | sed -n 1p)" "labour 0 +$((89000 * 6))"
		page texts .title | grep -F 'was work'
	done
	visit report.html#view=difference
	page texts '[role=treeitem]' | grep '^labour +[0-9]'
}

test_back_returns_to_the_same_entry() {
	window 1280 400
	follow helper
	go_back
	holds "$(page scrolled main) > 0"
	same "$(page focused) $(page isOnScreen 'article h3 a' helper)" "helper(long) true"
}

test_every_view_of_a_comparison_fits_a_phone() {
	local title
	window 390
	follow look_up
	is_empty "$(page clipped 'body, main')"
	for title in Difference Comparison; do
		click "$TAB" "$title"
		is_empty "$(page clipped 'body, main')"
	done
}

compare_suites() {
	local side
	needs_source step
	needs_program g++
	needs_libdw
	[[ -e /usr/include/benchmark/benchmark.h ]] || skip "Google Benchmark is not installed"
	for side in 1 3; do
		mkdir "$side"
		g++ -O2 -g -DPASSES="$side" -o "$side/suite" "$SOURCE_DIR/tests/programs/suites/google.cc" -lbenchmark
		pebt bench -q -o "$side.pebt" -- "$side/suite" --benchmark_filter='Clock|Sized'
	done
	pebt report -q 3.pebt --base 1.pebt
	exits 4 pebt diff 1.pebt 3.pebt --format json
}

test_a_benchmark_leads_to_its_cause_and_to_its_difference_for_one_iteration() {
	local line
	shared compare_suites
	line=$(jq -r '.regressions[0].blame | "\(.file | split("/")[-1]):\(.line)"' out)
	visit report.html
	same "$(cells benchmarks benchmark verdict | sed -n 1p)" "ByTheClock/min_time:0.010 regressed"
	click "$LINK" "$line"
	same "$(selected lines line)" "$line"
	page texts .title | grep -F 'for one iteration of ByTheClock'
	same "$(page texts '.differences tbody tr:first-child td' | sed -n 3p)" "$(jq -r '.regressions[0].change * 100' out | xargs printf '+%.1f%%')"
	go_back
	click "$LINK" ByTheClock/
	same "$(page texts '.details > :nth-child(2)' | tr -d , | awk '{ printf "%.0f %.0f", $2, $5 }')" \
		"$(jq -r '.benchmarks[] | select(.verdict == "regressed") | "\(.base | round) \(.new | round)"' out)"
	is_empty "$(page texts '[role=treeitem]' | sed -n /Sized/p)"
	visit 'report.html#view=difference&benchmark=gone'
	page texts .note | grep -F 'no benchmark gone'
}

test_history_is_a_plot_whose_steps_lead_to_code() {
	local number=0 trips
	needs_source step
	needs_libdw
	new_repository
	for trips in 10000 10000 15000 15000; do
		work_program "$trips" 10000 >work.c
		git add work.c && commit "$trips"
		"$CC" -O1 -g -o work work.c
		pebt record -q --exact --within 'bm_*' -o "$((number += 1)).pebt" ./work
	done
	open_report --history {2,4,1,3}.pebt
	same "$(page texts .trace-name): $(page texts h1)" "4.pebt: 1 step and 0 creeps in 2 benchmarks, over 4 traces"
	same "$(page attribute '[aria-label=bm_parse] i' title | cut -d ' ' -f 1,2 | tr -d ,)" \
		"$(rows 'select(.benchmark == "bm_parse") | "\(.commit[:10]): \(.value)"' history ./?.pebt)"
	same "$(page attribute '[aria-label=bm_parse] i' style | grep -o 'top: [0-9]*' | xargs)" "top: 100 top: 100 top: 0 top: 0"
	same "$(page texts '.series li')" "$(git rev-parse --short=10 HEAD^) regressed +50.0%: work.c:2 in bm_parse"
	click 'input[type=search]'
	type_in print
	same "$(page count .series)" 1
	visit report.html
	click '.series li a'
	same "$(page texts h1)" bm_parse
}

test_a_comparison_has_one_entry_for_a_function_and_both_builds_code() {
	local side
	needs_source step
	build_gate base
	build_gate new -DSLOW
	for side in base new; do
		pebt record -q --exact -o "$side.pebt" "$side/gate" >/dev/null
	done
	exits 4 pebt diff base.pebt new.pebt --format json --metric instructions,taken-branches
	holds "$(jq '[.regressions[] | select(.function == "checksum")] | length' out) > 1"
	open_report new.pebt --base base.pebt --metric instructions,taken-branches
	same "$(page texts h1) / $(page texts 'article h3 a')" "1 function regressed by over 5% / checksum"
	same "$(page texts 'article td:is(:nth-child(2), :nth-child(3))' | tr -d ,)" \
		"$(jq '.regressions[] | select(.function == "checksum") | .base, .new' out)"
	click summary
	page texts pre | grep base/gate
	click 'article h3 a'
	same "$(page cells 'both builds' .differs 'base code' 'new code' | grep -o '0x[0-9a-f]*' | xargs)" "0x100 0x200"
	same "$(selected 'both builds' base new)" "2560 5120"
	click '[aria-selected] a'
	same "$(selected instructions count)" 2560
	choose build 0
	press ArrowUp
	same "$(selected instructions count)" 5120
}

test_a_comparison_opens_the_changed_one_of_two_functions_with_one_name() {
	local side file trips
	needs_source step
	echo 'void first(void), second(void); int main(void) { first(); second(); }' >main.c
	for side in base new; do
		mkdir "$side"
		for file in first second; do
			trips=$([[ $file == first ]] && echo 4096 || { [[ $side == base ]] && echo 1024; } || echo 2048)
			echo "static void work(void) { for (volatile int i = 0; i != $trips; i++); } void $file(void) { work(); }" >"$file.c"
		done
		"$CC" -g -Wl,--build-id -o "$side/twins" main.c first.c second.c
		pebt record -q --exact -o "$side.pebt" "$side/twins"
	done
	open_report new.pebt --base base.pebt --object twins
	click 'article h3 a' work
	same "$(page cells 'both builds' .differs 'base code' 'new code' | grep -o '0x[0-9a-f]*' | xargs)" "0x400 0x800"
	visit 'report.html#function=work&build=base'
	click '.title a' 'Both builds'
	same "$(cells 'both builds' 'base code' 'new code' | grep -ow 0x1000 | xargs)" "0x1000 0x1000"
}

run_in_browsers
