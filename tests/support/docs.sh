# shellcheck shell=bash
# The examples in the manual. Indented blocks are commands to run, and fenced ones are only shown.

# example PAGE HEADING [NUMBER]: the commands under a heading (* for all), or only that block of them, from 1.
example() {
	awk -v heading="$2" -v wanted="${3:-0}" '
		/^```/ { is_fenced = !is_fenced }
		is_fenced { next }
		/^#+ / { is_inside = heading == "*" || substr($0, index($0, " ") + 1) == heading }
		is_inside && /^    / && (was_code || was_blank) {
			blocks += !was_code
			if (!wanted || blocks == wanted)
				print substr($0, 5)
			was_code = 1
			next
		}
		{ was_blank = $0 == ""; was_code = 0 }
		END { exit blocks < (wanted ? wanted : 1) }' "$SOURCE_DIR/$1"
}

# run_commands TEXT: `bash -e` goes on after `a && b` if `a` fails, so each new line checks the last one's status.
run_commands() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	bash -e -o pipefail -O inherit_errexit -c \
		'trap '\''status=$?; ((LINENO == line || !status)) || exit "$status"; line=$LINENO'\'' DEBUG'$'\n'"$1"
}

# run_example PAGE HEADING [NUMBER]
run_example() {
	local commands
	commands=$(example "$@") && run_commands "$commands"
}

# build_gate FOLDER [FLAG...]
build_gate() {
	mkdir -p "$1"
	"${CC:-cc}" -O1 -g -o "$1/gate" "$SOURCE_DIR/testdata/programs/gate.c" "${@:2}"
}
