#!/usr/bin/env bash
# The commits and labels of traces, and benchmarks across them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/repository.sh
. "$SOURCE_DIR/tests/support/repository.sh"

# commit_recorded ARGUMENT...
commit_recorded() {
	pebt record -q --exact "$@"
	info '.recordings[0] | "\(.commit) \(.parent_commit) \(.modified)"'
}

test_a_trace_has_the_commit_of_its_checkout() {
	needs_source step
	new_repository
	echo 1 >SECRET-file && git add SECRET-file && commit SECRET-message
	git switch -qc SECRET-branch
	set -- "$(git rev-parse HEAD HEAD^ | xargs)"
	same "$(commit_recorded true)" "$1 false"
	same "$(info '.recordings[0].commit_time / 1e9 | round')" "$(git log -1 --format=%ct)"
	same "$(edit-trace unpack <trace.pebt | grep -ac -e SECRET -e example.invalid || :)" 0
	same "$(commit_recorded --no-commit true)" "null null false"
	git clone -q --depth 1 "file://$PWD" shallow
	echo 2 >SECRET-file
	same "$(commit_recorded true)" "$1 true"
	pebt info | grep -x " *Commit *${1% *}, with uncommitted changes"
	# A program in another checkout has that one's commit.
	commit third
	cp /bin/true shallow
	same "$(commit_recorded shallow/true)" "$1 false"
}

test_there_is_no_commit_without_git_or_before_the_first() {
	needs_source step
	new_repository
	PATH=/nowhere "$BUILD_DIR/pebt" record -q --exact /bin/true
	same "$(info '.recordings[0].commit')" null
	git switch -q --orphan empty
	same "$(commit_recorded true)" "null null false"
}

test_labels_are_kept_as_text() {
	needs_source step
	pebt record -q --exact --label a=1 --label $'flags=-DX=1 \e[2J' --label empty= --label a=2 true
	pebt merge -q trace.pebt -o merged.pebt
	same "$(info '.recordings[0].labels | from_entries | tojson' merged.pebt)" '{"a":"2","flags":"-DX=1 \u001b[2J","empty":""}'
	pebt info >text
	grep -x ' *Labels *a=2' text
	exits 1 grep $'\e' text
	exits 2 pebt record --label word true
	said KEY=VALUE
	exits 2 pebt record --label =1 true
}

run_tests
