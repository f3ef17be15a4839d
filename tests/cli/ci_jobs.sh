#!/usr/bin/env bash
# The GitHub Action's scripts and the other recipes of docs/ci.md, on local repositories.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/repository.sh
. "$SOURCE_DIR/tests/support/repository.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

unset "${!GITHUB_@}" MAKEFLAGS MAKELEVEL
readonly GATE=$SOURCE_DIR/action/gate INSTALL=$SOURCE_DIR/action/install
export PEBT_BUILD='make -s benchmark' PEBT_COMMAND="--within 'bm_*' -- ./benchmark"

# commit_work PARSE PRINT
commit_work() {
	work_program "$1" "$2" >benchmark.c
	git add benchmark.c && commit "$1 $2"
}

new_project() {
	needs_source step
	mkdir project && cd project
	new_repository
	echo 'CFLAGS = -O1 -g' >Makefile && git add Makefile
	commit_work 100000 100000
}

# check_out COMMIT: as a runner does, with no history, into the folder "runner".
check_out() {
	git init -q ../runner && cd ../runner
	git remote add origin "file://$PWD/../project"
	git fetch -q --depth 1 origin "$1"
	git checkout -q FETCH_HEAD
	export GITHUB_SHA=$1 GITHUB_EVENT_NAME=pull_request GITHUB_STEP_SUMMARY=$PWD/../summary
}

# pull_request PRINT: the main branch gets slower after it has forked, and it is then merged.
pull_request() {
	new_project
	git switch -qc request
	commit_work 100000 "$1"
	git switch -q main
	commit_work 200000 100000
	git merge -q --no-commit -s ours request 2>/dev/null
	commit_work 200000 "$1"
	check_out "$(git rev-parse HEAD)"
}

# yaml HEADING: the fenced block under it.
yaml() {
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	sed -n "/^#* $1\$/,/^\`\`\`\$/p" "$SOURCE_DIR/docs/ci.md" | sed '1,/^```yaml/d; $d'
}

test_the_first_two_commands_of_the_manual_find_a_slowdown() {
	new_project
	make -s benchmark && pebt bench -q -o base.pebt -- ./benchmark
	run_example docs/ci.md "Catching regressions"
	commit_work 100000 200000 && make -s -B benchmark
	exits 4 run_example docs/ci.md "Catching regressions"
	grep '^1\. benchmark.c:3 in bm_print' out
}

test_a_pull_request_is_not_blamed_for_what_its_base_has_gained() {
	pull_request 100001
	exits 0 "$GATE" ../results
	grep 'No regression' ../summary
	same "$(info '.recordings[0].commit' ../results/base.pebt)" "$(git -C ../project rev-parse main^1)"
	same "$(git status --porcelain | xargs) $(git worktree list | wc -l)" "?? err ?? out 1"
}

test_a_slower_pull_request_fails_with_its_line() {
	pull_request 200000
	exits 4 "$GATE" ../results
	grep -E '^1\. .benchmark\.c:3. in .bm_print' ../summary
	cmp ../summary ../results/comment.md
	[[ -s ../results/report.html ]]
	PEBT_THRESHOLD=150 exits 0 "$GATE" ../results
	echo '150% bm_print' >../limits
	PEBT_DIFF_OPTIONS="--benchmark-thresholds '$PWD/../limits'" exits 0 "$GATE" ../results
	PEBT_THRESHOLD='1; true' exits 2 "$GATE" ../results
}

test_the_gate_does_not_pass_what_it_could_not_compare() {
	new_project
	exits 5 "$GATE" ../results
	said "The base side, $(git rev-parse HEAD^), does not build"
	commit_work 100000 100000
	PEBT_COMMAND='./benchmark fail' exits 5 "$GATE" ../results
	commit_work 100000 syntax-error
	exits 1 "$GATE" ../results
	grep "The new side.* does not build" ../results/comment.md
	PEBT_BASE=$(printf %040d 1) exits 1 "$GATE" ../results
	said "cannot be fetched"
	# The parent of a request's own last commit would hide its earlier ones.
	check_out "$(git rev-parse HEAD)"
	exits 2 "$GATE" ../results
	grep "not the merge" ../summary
}

test_the_gitlab_job_judges_all_the_commits_of_a_request() {
	local script
	new_project
	CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)
	commit_work 100000 200000
	commit "no change"
	check_out "$(git rev-parse HEAD)"
	unset "${!GITHUB_@}"
	# As if from its cache.
	mkdir -p .pebt/bin && ln -s "$BUILD_DIR/pebt" .pebt/bin && ln -s "$SOURCE_DIR" ../pebt
	script=$(yaml GitLab | sed -n '/git clone/d; s#/tmp/pebt#../pebt#; s/^    - //p')
	export CI_MERGE_REQUEST_DIFF_BASE_SHA
	exits 4 run_commands "$script"
	grep -F 'benchmark.c:3' pebt-results/comment.md
}

test_a_cached_pebt_is_not_built_again_until_its_sources_change() {
	local key
	mkdir -p cached/bin copy && ln -s "$BUILD_DIR/pebt" cached/bin
	same "$("$INSTALL" cached 2>&1)" "$(pebt --version)"
	(cd "$SOURCE_DIR" && cp -r action configure.ac Makefile.am quickstart kmod lib tools "$OLDPWD/copy")
	chmod -R u+w copy
	key=$("$INSTALL" --key)
	same "$(copy/action/install --key)" "$key"
	echo >>copy/lib/base/text.c
	[[ $(copy/action/install --key) != "$key" ]]
}

# actionlint reads only the inputs of an action, so its steps are also made into a workflow.
test_actionlint_accepts_the_workflow_and_the_action() {
	PATH+=:${PEBT_ENGINES:-$BUILD_DIR/engines}/bin
	needs_program actionlint
	new_repository
	mkdir -p .github/workflows
	cp "$SOURCE_DIR/action.yml" .
	yaml "GitHub Actions" | sed 's#OWNER/pebt@.*#./#' >.github/workflows/user.yml
	{
		printf 'on:\n  workflow_call:\n    inputs:\n'
		sed -n '/^inputs:/,/^runs:/s/^  \([a-z-]*\):$/      \1: { type: string }/p' action.yml
		printf 'jobs:\n  steps:\n    runs-on: ubuntu-24.04\n    steps:\n'
		sed '1,/^  steps:/d' action.yml
	} >.github/workflows/steps.yml
	actionlint
	sed -i 's/ command:/ commands:/' .github/workflows/user.yml
	exits 1 actionlint
	grep 'missing input "command"' out
}

test_git_bisect_finds_the_commit_and_skips_one_that_does_not_build() {
	local culprit
	new_project
	git tag v1.0
	commit_work 100000 100100
	commit_work 100000 200000 && culprit=$(git rev-parse HEAD)
	commit_work 100100 200000
	commit_work 100100 syntax-error
	commit_work 100200 200000
	commit_work 100300 200000
	commit_work 100400 200000
	commit_work 100500 200000
	exits 0 run_example docs/ci.md "Finding the commit"
	grep "^$culprit is the first bad commit" out
	git bisect log | grep '^# skip'
}

run_tests
