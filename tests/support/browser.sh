# shellcheck shell=bash
# Drives one Chromium by clicks and keys, through the DevTools protocol on a pair of pipes.
# The protocol's messages are JSON, each ended by a NUL byte.

# quoted TEXT: as a JSON string, in QUOTED. This spares each step a run of jq.
quoted() {
	QUOTED=${1//\\/\\\\}
	QUOTED=${QUOTED//\"/\\\"}
	QUOTED=${QUOTED//$'\t'/\\t}
	QUOTED=\"${QUOTED//$'\n'/\\n}\"
}

# devtools METHOD [MEMBERS]: leaves the answer in ANSWER. Subshells share the pipes, so ids come from the clock.
devtools() {
	local id=$((${EPOCHREALTIME/[.,]/} % 2000000000))
	printf '{"id":%d,"method":"%s","params":{%s}%s}\0' "$id" "$1" "${2:-}" "${BROWSER_TAB:+,\"sessionId\":\"$BROWSER_TAB\"}" >&"$TO_BROWSER"
	while IFS= read -r -d '' -t 300 -u "$FROM_BROWSER" ANSWER; do
		[[ $ANSWER != "{\"id\":$id,\"error\""* ]] || break
		[[ $ANSWER != "{\"id\":$id,"* ]] || return 0
	done
	echo "the browser failed at $1: $ANSWER" >&2
	return 1
}

# Call it outside any case, so that all share the process. It ends with the script.
start_browser() {
	local flags=(--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update
		--disable-sync --disable-quic --hide-scrollbars --remote-debugging-pipe)
	((EUID)) || flags+=(--no-sandbox)
	BROWSER_DIR=$(mktemp -d)
	mkfifo "$BROWSER_DIR"/{in,out}
	chromium "${flags[@]}" "--user-data-dir=$BROWSER_DIR/profile" about:blank \
		3<"$BROWSER_DIR/in" 4>"$BROWSER_DIR/out" &>"$BROWSER_DIR/log" &
	BROWSER_PID=$!
	exec {TO_BROWSER}>"$BROWSER_DIR/in" {FROM_BROWSER}<"$BROWSER_DIR/out"
	trap stop_browser EXIT
	devtools Target.createTarget '"url": "about:blank"'
	devtools Target.attachToTarget "\"flatten\": true, \"targetId\": $(jq .result.targetId <<<"$ANSWER")"
	BROWSER_TAB=$(jq -r .result.sessionId <<<"$ANSWER")
	devtools Page.enable
	devtools Emulation.setFocusEmulationEnabled '"enabled": true'
	quoted "{$(<"$SOURCE_DIR/tests/support/in_page.js")}"
	devtools Page.addScriptToEvaluateOnNewDocument "\"source\": $QUOTED"
}

# Chromium ends when its pipe closes.
stop_browser() {
	trap - EXIT
	exec {TO_BROWSER}>&-
	wait "$BROWSER_PID"
	rm -rf "$BROWSER_DIR"
}

# evaluate EXPRESSION: prints its value; an array's items each get a line.
evaluate() {
	local text pattern='"result":\{"type":"string","value":"([^"]*)"\}'
	quoted "(async () => encodeURIComponent([await ($1)].flat().join('\\n')))()"
	devtools Runtime.evaluate "\"expression\": $QUOTED, \"awaitPromise\": true" || return
	[[ $ANSWER =~ $pattern ]] || {
		echo "$1: $(jq -r '.result.exceptionDetails.exception.description' <<<"$ANSWER")" >&2
		return 1
	}
	text=${BASH_REMATCH[1]}
	[[ -z $text ]] || printf '%b\n' "${text//%/\\x}"
}

# page FUNCTION [TEXT...]: calls one of in_page.js.
page() {
	local text texts=""
	for text in "${@:2}"; do
		quoted "$text"
		texts+="$QUOTED,"
	done
	evaluate "page.$1($texts)"
}

# Fails if the page has met an error, or has tried to load anything.
settle() {
	local errors
	errors=$(page settle) || return
	[[ -z $errors ]] || {
		echo "the page failed: $errors" >&2
		return 1
	}
}

# window WIDTH [HEIGHT]
window() {
	devtools Emulation.setDeviceMetricsOverride "\"width\": $1, \"height\": ${2:-800}, \"deviceScaleFactor\": 1, \"mobile\": false"
}

# colour_scheme light|dark
colour_scheme() {
	devtools Emulation.setEmulatedMedia "\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$1\"}]"
}

# visit FILE[#FRAGMENT]: loads it afresh, as from a link that was sent to someone.
visit() {
	local path=${1%%#*}
	quoted "file://$(realpath "$path")?$EPOCHREALTIME${1#"$path"}"
	devtools Page.navigate "\"url\": $QUOTED"
	settle
}

# click SELECTOR [TEXT]
click() {
	local point type
	point=$(page middleOf "$@")
	for type in mousePressed mouseReleased; do
		devtools Input.dispatchMouseEvent "\"type\": \"$type\", $point, \"button\": \"left\", \"clickCount\": 1"
	done
	settle
}

# press KEY...
press() {
	local key type
	local -A codes=([Tab]=9 [Enter]=13 [Escape]=27 [PageDown]=34 [End]=35 [Home]=36 [ArrowLeft]=37 [ArrowUp]=38
		[ArrowRight]=39 [ArrowDown]=40 [/]=191)
	for key; do
		for type in rawKeyDown keyUp; do
			devtools Input.dispatchKeyEvent "\"type\": \"$type\", \"key\": \"$key\", \"windowsVirtualKeyCode\": ${codes[$key]}"
		done
		settle
	done
}

# type_in TEXT
type_in() {
	quoted "$1"
	devtools Input.insertText "\"text\": $QUOTED"
	settle
}

go_back() {
	evaluate "new Promise((done) => { addEventListener('hashchange', () => done([]), { once: true }); history.back(); })"
	settle
}

# screenshot FILE
screenshot() {
	devtools Page.captureScreenshot
	jq -r .result.data <<<"$ANSWER" | base64 -d >"$1"
}
