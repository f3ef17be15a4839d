# shellcheck shell=bash
# Drives Chromium or Firefox by clicks and keys. drive_browser.mjs does the work, at the other end of two pipes.

readonly BROWSING=${PEBT_ENGINES:-$BUILD_DIR/engines}/browsing

# browser ACTION [ARGUMENT...]: prints its answer. Subshells share the pipes, so ids come from the clock, and no two
# commands of one pipeline may call it.
browser() {
	local id=$EPOCHREALTIME answer IFS=$'\x1f'
	printf '%s\0' "$id$IFS$*" >&"$TO_BROWSER"
	while IFS= read -r -d '' -t 600 -u "$FROM_BROWSER" answer; do
		[[ $answer != "$id failed "* ]] || break
		[[ $answer == "$id ok "* ]] || continue
		answer=${answer#"$id ok "}
		[[ -z $answer ]] || printf '%s\n' "$answer"
		return 0
	done
	echo "${answer#"$id "}" >&2
	return 1
}

# start_browser chromium|firefox: call it outside any case, so that all share the process. If the machine lacks
# something for that, it sets BROWSER_LACKS.
start_browser() {
	local program
	BROWSER_LACKS=
	program=$(command -v "$1") || BROWSER_LACKS="$1 is not installed"
	command -v node >/dev/null || BROWSER_LACKS="node is not installed"
	[[ -e $BROWSING/node_modules ]] || BROWSER_LACKS="Puppeteer is not here (tests/support/fetch-engines gets it)"
	[[ -z $BROWSER_LACKS ]] || return 0
	BROWSER_DIR=$(mktemp -d)
	mkfifo "$BROWSER_DIR"/{in,out}
	HOME=$BROWSER_DIR node "$SOURCE_DIR/tests/support/drive_browser.mjs" "$1" "$program" "$BROWSING" <"$BROWSER_DIR/in" >"$BROWSER_DIR/out" &
	BROWSER_PID=$!
	exec {TO_BROWSER}>"$BROWSER_DIR/in" {FROM_BROWSER}<"$BROWSER_DIR/out"
}

# The browser ends when its pipe closes.
stop_browser() {
	[[ -z $BROWSER_LACKS ]] || return 0
	exec {TO_BROWSER}>&- {FROM_BROWSER}<&-
	wait "$BROWSER_PID"
	rm -rf "$BROWSER_DIR"
}

# evaluate EXPRESSION: prints its value; an array's items each get a line.
evaluate() {
	browser evaluate "$1"
}

# page FUNCTION [TEXT...]: calls one of in_page.js.
page() {
	browser call "$@"
}

# colour_scheme light|dark: call it before anything else, since it may start the browser afresh.
colour_scheme() {
	browser scheme "$1"
}

# window WIDTH [HEIGHT]
window() {
	browser window "$1" "${2:-800}"
}

# visit FILE[#FRAGMENT]: loads it afresh, as from a link that was sent to someone.
visit() {
	local path=${1%%#*}
	browser visit "file://$(realpath "$path")?$EPOCHREALTIME${1#"$path"}"
}

# click SELECTOR [TEXT]
click() {
	browser click "$@"
}

# drag SELECTOR FROM TO: along the element, whose left edge is 0 and whose right is 1.
drag() {
	browser drag "$@"
}

# press KEY...: such as Enter or Shift+ArrowLeft
press() {
	browser press "$@"
}

# type_in TEXT
type_in() {
	browser type "$1"
}

go_back() {
	evaluate "new Promise((done) => { addEventListener('hashchange', () => done([]), { once: true }); history.back(); })"
	browser settle
}

# screenshot FILE
screenshot() {
	browser screenshot "$(realpath "$1")"
}
