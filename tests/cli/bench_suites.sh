#!/usr/bin/env bash
# `pebt bench` on the harnesses that tests/support/fetch-suites gets, and the manual's recipes.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/suites.sh
. "$SOURCE_DIR/tests/support/suites.sh"

needs_suites() {
	needs_source step
	[[ -d ${PEBT_SUITES:-} ]] || skip "the other harnesses are not here (set PEBT_SUITES)"
}

# recipe LANGUAGE
recipe() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$SOURCE_DIR/docs/benchmarks.md"
}

fetched_cxx() {
	c++ -O1 -I . -I "$PEBT_SUITES/include" -L "$PEBT_SUITES/lib" -Wl,-rpath,"$PEBT_SUITES/lib" "$@"
}

test_a_newer_google_benchmark() {
	needs_suites
	fetched_cxx -o suite "$SUITES/google.cc" -lbenchmark
	check_google_suite ./suite
}

build_once() {
	needs_source step
	needs_program go
	GOCACHE=$BUILD_DIR/go-cache CGO_ENABLED=0 go test -vet=off -c -o suite.test "$SUITES/once_test.go"
}

test_a_few_calls_in_many_iterations_are_taken_for_chance() {
	local calls
	build_once
	for calls in 0 5 50; do
		ONCE=$calls exits 0 pebt bench -o "$calls.pebt" -- ./suite.test -test.bench Wait
	done
	same "$(verdicts 0 0.pebt 5.pebt --threshold 1)" "BenchmarkWait passed"
	jq -e '.benchmarks[0].change > 0.01' out
	same "$(verdicts 4 0.pebt 50.pebt --threshold 1)" "BenchmarkWait regressed"
}

# The number of iterations follows the first one's cost, which here goes from 0.6 to 1.3 million instructions.
test_go_has_no_step_at_which_a_benchmark_differs_from_itself() {
	local laps
	build_once
	for laps in 100000 150000 200000; do
		ONCE=$laps exits 0 pebt bench -o "$laps.pebt" -- ./suite.test -test.bench SetUp
	done
	same "$(verdicts 0 100000.pebt 150000.pebt) $(verdicts 0 150000.pebt 200000.pebt)" \
		"BenchmarkSetUp passed BenchmarkSetUp passed"
}

test_a_newer_go() {
	needs_suites
	needs_program "${NEW_GO:-a newer Go}"
	check_go_suite "$NEW_GO"
}

# record_sides FILE COMMAND...: in two checkouts, of which the second has one slower benchmark.
record_sides() {
	local side
	for side in base:1000 new:2000; do
		git init -q "${side%:*}"
		cp "$SUITES/$1" "${side%:*}"
		(cd "${side%:*}" && SIZE=${side#*:} exits 0 pebt bench -o "../${side%:*}.pebt" "${@:2}")
	done
}

test_pytest_codspeed() {
	needs_suites
	record_sides test_suite.py "$PEBT_SUITES/bin/pytest"
	same "$(verdicts 4 base.pebt new.pebt)" "test_suite.py::test_join[1000] passed
test_suite.py::test_join[10] passed
test_suite.py::test_sum regressed"
}

test_codspeeds_plugin_for_tinybench() {
	needs_suites
	ln -s "$PEBT_SUITES/node/node_modules" .
	record_sides tinybench.mjs node tinybench.mjs
	same "$(verdicts 4 base.pebt new.pebt)" $'tinybench.mjs::join passed\ntinybench.mjs::repeat regressed'
}

check_catch2() {
	exits 0 pebt bench -o base.pebt ./suite
	same "$(calls_by_benchmark base.pebt work)" $'case/advanced 2\ncase/plain 1'
}

test_the_recipe_for_catch2() {
	needs_suites
	recipe cpp >once.h
	fetched_cxx -O0 -DPEBT_BENCH -o suite "$SUITES/catch2.cc" -lCatch2Main -lCatch2
	check_catch2
	fetched_cxx -O0 -o timed "$SUITES/catch2.cc" -lCatch2Main -lCatch2
	exits 0 pebt record --exact -o timed.pebt ./timed --benchmark-samples 2 --benchmark-no-analysis --benchmark-warmup-time 1
	exits 5 pebt diff timed.pebt timed.pebt
	grep -F "Catch2 chooses" out
	[[ -e /usr/include/catch2/catch.hpp ]] || skip "Catch2 2 is not installed"
	c++ -I . -DPEBT_BENCH -DVERSION_2 -o suite "$SUITES/catch2.cc"
	check_catch2
}

# build_criterion_suite SED-SCRIPT: prints the suite's path.
build_criterion_suite() {
	recipe rust | sed "$1" >sorting.rs
	cargo bench --quiet --no-run --offline --target-dir "$BUILD_DIR/cargo" --message-format json \
		--config 'source.crates-io.replace-with="debian"' --config "source.debian.directory=\"$PEBT_SUITES/crates\"" |
		jq -r '.executable // empty'
}

test_the_recipe_for_criterion() {
	local suite
	needs_suites
	needs_program cargo
	cat >Cargo.toml <<-'END'
		package = { name = "sorting", version = "1.0.0", edition = "2021" }
		dev-dependencies = { criterion = "0.3" }
		bench = [{ name = "sorting", path = "sorting.rs", harness = false }]
		profile.bench.package."*".opt-level = 0
	END
	suite=$(build_criterion_suite '') bash -e <<<"$(recipe sh)"
	mv new.pebt base.pebt
	suite=$(build_criterion_suite 's/copy.sort();/copy.sort(); copy = copy.to_vec();/')
	suite=$suite bash -e <<<"$(recipe sh)"
	same "$(verdicts 4 base.pebt new.pebt)" "sorting::once_sort regressed"
	exits 0 pebt record --exact -o timed.pebt "$suite" --bench --noplot --warm-up-time 1 --measurement-time 1 --sample-size 10 --nresamples 1001
	exits 5 pebt diff timed.pebt timed.pebt
	grep -F "criterion chooses" out
}

run_tests
