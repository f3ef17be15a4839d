# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completes pebt's commands, options and their choices, all of which it reads from --help.

_pebt() {
	local program=$1 word=$2 before=$3 help words
	if [[ ${program##*/} == pebt-* ]]; then
		help=$("$program" --help)
	elif ((COMP_CWORD > 1)); then
		help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
	else
		words=$("$program" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
	fi
	[[ $word != = ]] || word=
	[[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
		words=
	elif [[ $word == -* ]]; then
		words=$(sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p' <<<"${help:-}")
	elif [[ $before =~ ^-[a-z-]+$ ]]; then
		words=$(sed -nE "s/^ +($before, --[a-z-]+|(-., )?$before) ([a-z0-9-]+([|,][a-z0-9-]+)+)( .*)?$/\\3/p" <<<"${help:-}" | tr '|,' '  ')
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$word" || :)
}

complete -o default -F _pebt pebt pebt-blocks pebt-branches pebt-dump pebt-filter pebt-merge pebt-record
