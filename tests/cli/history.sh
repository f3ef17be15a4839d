#!/usr/bin/env bash
# The commits and labels of traces, and benchmarks across them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/repository.sh
. "$SOURCE_DIR/tests/support/repository.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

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

# commit_work PARSE PRINT [OPTION...]: records a commit whose benchmarks do that much, as NUMBER.pebt.
commit_work() {
	[[ -d .git ]] || { needs_source step && new_repository; }
	work_program "$1" "$2" >work.c
	git add work.c && commit "$1 $2"
	"$CC" -O1 -g -o work work.c
	pebt record -q --exact --within 'bm_*' -o "$(($(git rev-list --count HEAD) - 1)).pebt" "${@:3}" ./work ${failing:+fail} || [[ ${failing:-} ]]
}

# verdicts BENCHMARK ARGUMENT...
verdicts() {
	rows "select(.benchmark == \"$1\").verdict" history "${@:2}" | paste -sd ,
}

test_history_names_the_commit_of_a_step_and_shows_creep() {
	# One time for all, as after a rebase.
	export GIT_COMMITTER_DATE='2020-01-01 00:00 +0000'
	commit_work 10000 10000
	commit_work 10000 10200
	commit_work 15000 10400
	commit_work 15000 10600
	commit_work 10000 10800
	same "$(verdicts bm_parse {3,5,1,4,2}.pebt)" first,passed,regressed,passed,improved
	same "$(verdicts bm_print {3,5,1,4,2}.pebt)" "first,passed,passed,crept up,passed"
	same "$(rows 'select(.verdict == "regressed") | "\(.commit) \(.consecutive) \(.change * 100 | round) \(.function) \(.line)"' history ./?.pebt)" \
		"$(git rev-parse HEAD~2) true 50 bm_parse 2"
	same "$(rows 'select(.verdict == "crept up") | "\(.creep_since) \(.creep * 100 | round)"' history ./?.pebt)" "$(git rev-parse HEAD~4) 6"
	same "$(rows 'select(.trace == "./5.pebt").total_change * 100 | round | fabs' history ./?.pebt | xargs)" "0 8"
	same "$(verdicts bm_print ./?.pebt --threshold 1)" first,regressed,regressed,regressed,regressed
	same "$(rows 'select(.trace == "./3.pebt") | "\(.benchmark) \(.value)"' history ./?.pebt --metric instructions | sort)" \
		"$(rows '"\(.region) \(.events)"' hot --by region 3.pebt | sort)"
	mkdir traces && cp ./?.pebt traces
	exits 0 run_example docs/ci.md History
	grep '^2 steps and 1 creep of over 5%, in 2 benchmarks over 5 traces' out
	grep -E "^bm_parse +$(git rev-parse --short=10 HEAD~2) .* regressed +work.c:2 in bm_parse" out
	same "$(grep -c ^bm_ out) $(pebt history --all ./?.pebt | grep -c ^bm_)" "4 10"
	# Any commit that has no trace may be the cause.
	pebt history {1,4}.pebt | grep -E "^bm_parse +$(git rev-parse --short=10 HEAD~4)\.\.$(git rev-parse --short=10 HEAD~1) "
}

test_history_finds_no_step_where_traces_cannot_be_trusted() {
	commit_work 10000 10000
	failing=yes commit_work 100 10000
	commit_work 10000 10000
	commit_work 20000 10000 --within main
	same "$(verdicts bm_parse ./?.pebt)" first,inconclusive,passed,inconclusive
	exits 0 pebt history ./?.pebt
	said "2.pebt"
	said "starts afresh at ./4.pebt"
	exits 1 pebt history --format bencher 2.pebt
	said "would mislead"
	pebt merge -q {1,3}.pebt -o merged
	exits 1 pebt history merged
	said "several commits"
	exits 1 pebt history <(cat 1.pebt)
	said "pipe"
	exits 1 pebt history "$SOURCE_DIR/testdata/golden/perf.pebt"
	said "no exact counts"
	head -c -1 1.pebt >cut.pebt
	exits 3 pebt history cut.pebt 3.pebt
}

test_a_failed_run_has_no_value_and_hides_no_step() {
	commit_work 10000 10000
	failing=yes commit_work 100 10000
	commit_work 20000 10000
	same "$(rows 'select(.benchmark == "bm_parse") | "\(.verdict):\(.value > 0):\(.consecutive)"' history ./?.pebt | xargs)" \
		"first:true:null inconclusive:false:true regressed:true:false"
	same "$(verdicts bm_print ./?.pebt)" first,inconclusive,passed
	same "$(rows 'select(.trace == "3.pebt").value' history {2,3}.pebt)" "$(rows .value history 3.pebt)"
}

test_a_program_without_benchmarks_is_one() {
	commit_work 1000000 1 && pebt record -q --exact --no-commit -o b ./work
	commit_work 2000000 1 && pebt record -q --exact --label cc=new -o a ./work
	same "$(verdicts '[whole program]' b a)" first,regressed
	same "$(rows .labels history b a | xargs)" "null cc=new"
}

test_dashboards_get_the_newest_trace() {
	local counts
	commit_work 10000 10000
	commit_work 20000 10000
	counts=$(pebt hot -q --by region --format json 2.pebt | jq -cS 'map({ (.region): .events }) | add')
	written() { pebt history --metric instructions --format "$1" {2,1}.pebt | jq -cS "$2"; }
	same "$(written bencher 'map_values(.[0].measures.instructions.value)')" "$counts"
	same "$(written bencher-v0 'map_values(.instructions.value)')" "$counts"
	same "$(written github-action-benchmark 'map(select(.unit == "instructions") | { (.name): .value }) | add')" "$counts"
}

# Formats 1.0 and 1.1 are those of 0.1.0 and 0.2.0.
test_exact_baselines_of_earlier_releases_still_compare() {
	local turns golden=$SOURCE_DIR/testdata/golden
	needs_source step
	same "$(for trace in exact counted; do od -An -tu2 -j 10 -N 2 "$golden/$trace.pebt"; done | xargs)" "0 1"
	sed 's/loop(8)/loop(TURNS)/' "$SOURCE_DIR/tests/programs/loop.c" >loop.c
	for turns in 8:0 80:4; do
		"$CC" -O1 -no-pie "-DTURNS=${turns%:*}" -o loop loop.c
		pebt record -q --exact --model ./loop
		exits "${turns#*:}" pebt diff "$golden/exact.pebt" trace.pebt --symbol loop,leaf --format json
	done
	same "$(jq -r '.regressions[0] | "\(.function) \(.metric) \(.base) \(.new)"' out)" "loop instructions 52 502"

	# Another compiler than the baseline's makes other code, but not twice as much.
	"$CC" -O1 -g -o example "$SOURCE_DIR/testdata/programs/example.c"
	for turns in 100:0 900:4; do
		pebt record -q --exact --model --isa x86-64-v2 --within collatz_length ./example "${turns%:*}" >/dev/null
		exits "${turns#*:}" pebt diff "$golden/counted.pebt" trace.pebt --threshold 100 --format json
	done
	same "$(jq -r '.regressions[0] | "\(.function) \(.metric) \(.base)"' out)" "collatz_length instructions 20194"
	same "$(verdicts '[whole program]' "$golden/counted.pebt" trace.pebt)" first,regressed
}

run_tests
