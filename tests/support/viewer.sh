# shellcheck shell=bash
# Runs the cases of the report's page in each browser, and reads the page's tables.
# shellcheck source=tests/support/browser.sh
. "$SOURCE_DIR/tests/support/browser.sh"

# shellcheck disable=SC2034 # The tests use them.
readonly TAB='nav a' HEADING='[role=columnheader]' CELL='[role=gridcell]' LINK='[role=gridcell] a'

in_browser() {
	[[ -z $BROWSER_LACKS ]] || skip "$BROWSER_LACKS"
	colour_scheme light
	window 1280
	"$@"
}

# open_report ARGUMENT...
open_report() {
	pebt report -q "$@"
	visit report.html
}

# cells GRID HEADING...: of the rows that are drawn
cells() {
	page cells "$1" '*' "${@:2}"
}

# selected GRID HEADING...
selected() {
	page cells "$1" '[aria-selected]' "${@:2}"
}

# percent FIELD: a jq expression that shows it as the page does, or as a dash if it is unknown.
percent() {
	echo "(.$1 | if . then . * 1000 | round | \"\\(. / 10 | floor).\\(. % 10)%\" else \"-\" end)"
}

# choose MENU STEPS: moves down it by keys.
choose() {
	local step
	evaluate "document.querySelector('select[aria-label=$1]').focus() ?? []"
	for ((step = 0; step < $2; step++)); do
		press ArrowDown
	done
}

# shared FUNCTION: links here the files that it makes. It runs only for the first case that asks.
shared() {
	[[ -e $SHARED_DIR/$1 ]] || {
		rm -rf "$SHARED_DIR/.$1"
		mkdir "$SHARED_DIR/.$1"
		pushd "$SHARED_DIR/.$1" >/dev/null || return
		"$1"
		popd >/dev/null || return
		ln -s ".$1" "$SHARED_DIR/$1"
	}
	ln -s "$SHARED_DIR/$1"/* .
}

# build_shop FOLDER [FLAG...]: a C++ program, with its source.
build_shop() {
	needs_program g++
	needs_libdw
	needs_demangler
	mkdir "$1"
	cp "$SOURCE_DIR"/tests/programs/shop/*.cc "$1"
	g++ -O2 -g -Wl,--build-id -o "$1/shop" "$1"/*.cc "${@:2}"
}

# shop_line TEXT: the number of the line of its main.cc that has it.
shop_line() {
	grep -nF -m 1 "$1" "$SOURCE_DIR/tests/programs/shop/main.cc" | cut -d : -f 1
}

# browser_case NAME COMMAND...
browser_case() {
	run_case "$1, in $BROWSER" in_browser "${@:2}"
}

# A script may define its own, with calls of browser_case.
more_cases() {
	:
}

# Runs every test_ function, and more_cases.
run_in_browsers() {
	local function name
	SHARED_DIR=$(mktemp -d "$BUILD_DIR/case-XXXXXX")
	for BROWSER in chromium firefox; do
		BROWSER_LACKS="the sanitizers do not see into the browser"
		[[ $SANITIZER_CFLAGS ]] || start_browser "$BROWSER"
		for function in $(compgen -A function test_); do
			name=${function#test_}
			browser_case "${name//_/ }" "$function"
		done
		more_cases
		stop_browser
	done
	rm -rf "$SHARED_DIR"
	echo "1..${CASES:-0}"
}
