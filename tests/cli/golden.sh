#!/usr/bin/env bash
# The frozen format: both decoders on the traces of testdata/.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

readonly DATA=$SOURCE_DIR/testdata

# expected TRACE SUFFIX
expected() {
	needs_program xz
	xzcat -f "${1%.pebt}.$2"*
}

# A dump may gain fields, but none may change or go.
is_read_as_ever() {
	cmp <(expected "$1" list) <(list-trace "$1" 2)
	cmp <(expected "$1" list) <(reference-decoder "$1")
	pebt verify -q "$1"
	jq -ne --slurpfile old <(expected "$1" json) --slurpfile new <(pebt dump -q --format json "$1") '
		def keeps($old): if ($old | type) == "object" or ($old | type) == "array" and length == ($old | length)
			then . as $new | all($old | keys[]; . as $key | $new[$key] | keeps($old[$key]))
			else . == $old end;
		($old | length) > 0 and ($new | keeps($old))'
}

is_read_like_the_original() {
	cmp "$DATA/golden/perf-data.list" <(list-trace "$1" 2)
	cmp "$DATA/golden/perf-data.list" <(reference-decoder "$1")
	pebt verify -q "$1"
}

is_refused_by_name() {
	local name=${1##*required-}
	exits 1 pebt dump "$1"
	said "${name%.pebt}"
	exits 1 reference-decoder "$1"
	said "${name%.pebt}"
}

is_found_invalid() {
	exits 3 pebt verify "$1"
	exits 1 reference-decoder "$1"
}

each() {
	local trace
	for trace in "${@:2}"; do
		run_case "${trace#"$DATA/"} ${1//_/ }" "$1" "$trace"
	done
}

each is_read_as_ever "$DATA"/golden/*.pebt
each is_read_like_the_original "$DATA"/later/optional-*
each is_refused_by_name "$DATA"/later/required-*
each is_found_invalid "$DATA"/invalid/*

# The names of four characters in the specification's code spans, but for a source and a field.
specified_names() {
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	grep -oE '`[a-zA-Z]{3}[a-zA-Z0-9]`' "$SOURCE_DIR/format-spec/README.md" | tr -d '`' | grep -vxE 'perf|step|type' | sort -u
}

test_the_golden_traces_have_every_chunk_and_column() {
	local trace
	for trace in "$DATA"/golden/*.pebt; do
		cat "$trace" && edit-trace unpack <"$trace"
	done >all
	holds "$(specified_names | wc -l) > 100"
	is_empty "$(comm -23 <(specified_names) <(grep -aoP '\w{4}(?=[\x00\x01])' all | sort -u) | xargs)"
}

test_the_decoders_agree_on_a_change_to_any_column() {
	local name place ours theirs
	for name in $(edit-trace unpack <"$DATA/golden/perf-data.pebt" | grep -aoP '\w{4}(?=[\x00\x01])' | sort -u | comm -12 - <(specified_names)); do
		for place in 0 1 3; do
			edit-trace flip "$name" "$place" <"$DATA/golden/perf-data.pebt" >changed.pebt
			ours=sound theirs=sound
			pebt verify -q changed.pebt >/dev/null 2>&1 || ours=damaged
			reference-decoder changed.pebt >listing 2>/dev/null || theirs=damaged
			same "$name $place $ours" "$name $place $theirs"
			# A changed id makes two equal objects, which libpebt lists as one.
			[[ $ours == damaged || $name == @(head|oids) ]] || list-trace changed.pebt 1 | cmp - listing
		done
	done
}

run_tests
