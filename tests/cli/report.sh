#!/usr/bin/env bash
# The HTML report, in a real browser.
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
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

# browse PAGE: adds the script on standard input to the page, runs it, and prints what it logs.
browse() {
	local flags=(--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update
		--disable-sync --disable-quic "--user-data-dir=$PWD/browser" --enable-logging=stderr)
	needs_consumer chromium
	((EUID)) || flags+=(--no-sandbox)
	{ cat "$1" && echo '<script>' && cat && echo '</script>'; } >driven.html
	timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/driven.html" 2>&1 >/dev/null |
		sed -n 's/.*:CONSOLE[^"]*"\(.*\)", source:.*/\1/p'
}

test_tables_sort_links_lead_to_code_and_names_stay_text() {
	local name='<img src=x onerror=console.log(1)>"&amp;'
	build_loop
	objcopy --redefine-sym "leaf=$name" loop
	host='</pre><script>console.log(2)</script>' varied_trace 1 200
	mv 1.pebt '<b>.pebt'
	pebt report -q '<b>.pebt' --base '<b>.pebt'
	browse report.html >log <<-'EOF'
		const section = title => [...document.querySelectorAll('section')].find(s => s.firstChild.textContent == title);
		const table = section('Branches').querySelector('table');
		const count = [...table.rows[0].cells].find(cell => cell.textContent == 'count');
		const counts = () => [...table.tBodies[0].rows].map(row => +row.cells[count.cellIndex].textContent);
		count.firstChild.click();
		const falling = counts();
		count.firstChild.click();
		console.log('sorts', falling[0] > falling.at(-1), counts().join() == falling.reverse().join());
		const link = [...section('Functions').querySelectorAll('td a')].find(a => a.textContent[0] == '<');
		link.click();
		console.log(document.querySelector(link.getAttribute('href') + '[open] summary').textContent);
		const links = [...document.querySelectorAll('a')].map(a => a.getAttribute('href'));
		console.log('dead links', links.filter(href => !document.querySelector(href)).length);
		console.log('requests', performance.getEntriesByType('resource').length, document.querySelectorAll('img, main b').length);
		console.log([...document.querySelectorAll('h2')].map(heading => heading.textContent).join());
		console.log('pictures', ['.flow path', '.chart rect', 'figure'].every(part => document.querySelector(part)));
	EOF
	same "$(<log)" "sorts true true
$name (loop)
dead links 0
requests 0 0
Data quality,Comparison,Timeline,Functions,Branches,Instructions,Code,Trace and CPU
pictures true"
}

test_it_tells_of_losses_drops_and_damage() {
	build_loop
	{
		loop_header
		stack back/top return/after call/leaf
		stack back/top call/never
		echo record 2 0 8:1 8:7 "$(trailer 2 10)"
	} | make-perf-data | pebt import -q -
	head -c -1 trace.pebt | exits 3 pebt report -
	grep -F "lost 7 records" report.html
	grep -F "<li>left out 1 of 3 ranges" report.html
	grep -F "cut short or damaged" report.html
	grep -F "<rect class=loss" report.html
}

test_nothing_to_show_leaves_no_page() {
	{ event && sample 2 10 1; } | make-perf-data >in.data
	exits 1 pebt report in.data --pid 99
	[[ ! -e report.html ]]
	exits 1 pebt report in.data -o in.data
	exits 2 pebt report in.data --threshold 1
}

test_a_section_with_nothing_to_show_is_only_a_note() {
	exits 0 pebt report -q "$SOURCE_DIR/testdata/golden/lbr.pebt"
	is_empty "$(<err)"
	grep -F "nothing to show" report.html >/dev/null
}

test_a_comparison_refuses_a_pipe() {
	exits 2 pebt report - --base "$SOURCE_DIR/testdata/golden/exact.pebt"
	said "cannot come from a pipe"
}

run_tests
