#!/usr/bin/env bash
# What is done on many threads, or from stored sums, gives what the plain way gives.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

# busy SAMPLES: three CPUs' buffers in turn, with processes that fork, exec and map anew, and late samples.
busy() {
	event
	awk -v count="$1" 'function trailer(time, pid) { return sprintf("4:%d 4:%d 8:%d 8:1", pid, pid, time) }
	function map(time, pid, name) {
		print "record 10 2 4:" pid " 4:" pid " 8:4096 8:8192 8:0 8:0 8:0 8:0 4:5 4:2 s:/bin/" name, trailer(time, pid)
	}
	BEGIN {
		map(1, 1, "first")
		for (first = 10; first < count; first += 300) {
			pid = int(first / 9000) + 2
			if (first % 9000 == 10)
				print "record 7 0 4:" pid " 4:1 4:" pid " 4:1 8:" first, trailer(first, pid)
			if (first % 9000 == 3010)
				print "record 3 8192 4:" pid " 4:" pid " s:name" pid, trailer(first, pid)
			if (first % 3000 == 610)
				map(first, pid, "later" first % 7)
			for (cpu = 0; cpu < 3; cpu++)
				for (time = first + cpu; time < first + 300; time += 3) {
					to = 4096 + time * time % 23 * 16
					printf "record 9 2 8:1 8:%d 4:%d 4:%d 8:%d 8:%d 8:2 8:%d 8:%d 8:%d 8:4600 8:4200 8:%d\n", to + time % 3, pid, pid,
						time % 997 || time < 2000 ? time : time - 1500, 1000 + time % 89, 4700 + time % 2, to,
						time * time % 241 * 16 + 1 + (time % 5 > 0), time % 211 * 16 + 2
				}
			print "record 68 0"
		}
	}'
}

test_runs_of_samples_are_imported_as_one_thread_would() {
	{ busy 140000 && echo record 9 2 8:1 8:0 4:1 4:1 8:2 8:1000 8:99; } | make-perf-data >in.data
	exits 3 pebt import - -o plain.pebt < <(cat in.data)
	sed 's/standard input/in.data/; /wrote/d' err >plain.err
	exits 3 pebt import in.data -o one.pebt --threads 1
	said "a damaged record is skipped"
	diff <(sort plain.err) <(sed /wrote/d err | sort)
	exits 3 pebt import in.data -o many.pebt --threads 5
	cmp one.pebt many.pebt
	cmp <(list-trace plain.pebt 2) <(list-trace many.pebt 2)
}

test_a_query_on_a_perf_data_is_that_on_its_trace() {
	local command
	busy 6000 | make-perf-data >in.data
	pebt import -q in.data -o in.pebt
	for command in hot "hot --by instruction" "hot --by thread" "hot --comm name2" "hot --mispredicted" "hot --addr 0x10-0x70" \
		branches "branches --time 1000-2000ns" blocks; do
		# shellcheck disable=SC2086 # It is several words.
		same "$(pebt $command -q --format csv in.data)" "$(pebt $command -q --format csv in.pebt)"
	done
}

test_stored_sums_are_those_of_the_samples() {
	local trace=$SOURCE_DIR/testdata/golden/sums.pebt
	same "$(edit-trace unpack <"$trace" | grep -aoE 'awgt|qrow' | xargs)" "awgt qrow"
	same "$(rows '"\(.addr | sub("^0x0$"; "0x1002")) \(.samples) \(.events)"' hot --by instruction "$trace" | sort)" \
		"$(samples '"\(.ip) \(.period)"' "$trace" | awk '{ n[$1]++; sum[$1] += $2 } END { for (ip in n) print ip, n[ip], sum[ip] }' | sort)"
	same "$(rows .weight branches "$trace")" "$(samples '.period * (.branches | length)' "$trace" | jq -s add)"
}

test_no_answer_depends_on_the_threads() {
	local command
	wide-trace in.pebt branches 20000
	remix-trace in.pebt other.pebt 1 periods
	for command in branches "branches --sort mispredict-cost" blocks loops paths latency summary "diff other.pebt"; do
		# shellcheck disable=SC2086 # It is several words.
		cmp <(pebt $command in.pebt --format json --threads 1 2>&1 || :) <(pebt $command in.pebt --format json --threads 5 2>&1 || :)
	done
	holds "$(pebt blocks -q in.pebt --format json | jq length) > 20000"
}

run_tests
