#!/usr/bin/env bash
# The export for the Firefox Profiler, against addr2line, perf, and the profiler's own reader.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/loop.sh
. "$SOURCE_DIR/tests/support/loop.sh"
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

# profile FILTER: of out.json. `frames` takes a stack to its frames, from the innermost.
profile() {
	jq -r '.shared as $all |
		def text: $all.stringArray[.];
		def row($table): . as $row | $all[$table] | del(.length) | map_values(.[$row]);
		def frames: recurse(. as $row | $all.stackTable.prefixOffset[.] | select(. > 0) | $row - .) |
			$all.stackTable.frame[.] | row("frameTable") | .func |= row("funcTable") |
			((.originalLocation // empty | row("sourceLocationTable")) // {source: .func.source, line}) as $place |
			. + {name: (.func.name | text), line: $place.line,
				file: ($place.source | if . then $all.sources.filename[.] | text | split("/")[-1] else . end)};
		def samples: .samples | [.time, .weight, .stack] | transpose[] | {time: .[0], weight: .[1], stack: .[2]};
		'"$1" out.json
}

export_it() {
	pebt export -q --to firefox -o out.json "$@"
	# Every column is as long as its table.
	jq -e '[.. | objects | select(has("length")) | .length as $rows | .[] | arrays | length == $rows] | all' out.json >/dev/null
}

test_each_frame_has_the_function_line_and_depth_that_addr2line_gives() {
	local base
	sample_every_inlined_instruction
	base=$(readelf -lW program | awk '$1 == "LOAD" && !seen++ { print $3 }')
	true_frames >expected
	holds "$(awk '$2 > 2' expected | wc -l) > 10"
	export_it in.data
	# shellcheck disable=SC2016 # These are jq's variables.
	profile '.threads[] | samples | [.stack | frames] | .[0].inlineDepth as $most | .[] |
		"\(.address) \($most - .inlineDepth) \(.file):\(.line) \(.name)"' |
		while read -r address rest; do printf '0x%x %s\n' $((base + address)) "$rest"; done | diff expected -
	same "$(profile '.libs[] | "\(.name) \(.codeId)"')" "program $(build_id_of program)"
	# With no inlined frames, a real function has lines in other files.
	export_it in.data --no-inline
	diff <(awk '$2 == 0 { print $3 }' expected) <(profile '.threads[] | samples | .stack | frames | "\(.file):\(.line)"')
	same "$(profile '.shared.funcTable.length')" 1
}

test_a_library_has_the_id_that_breakpad_gives_it() {
	build_loop -Wl,--build-id=0x00112233445566778899aabbccddeeff01020304
	record_in loop "${AT[top]}"
	export_it in.data
	same "$(profile '.libs[].breakpadId')" 33221100554477668899AABBCCDDEEFF0
}

test_threads_have_their_samples_in_order_with_times_periods_and_chains() {
	build_loop
	{
		chain_event
		exec_of 1000000 10 $'na"me\e'
		map_text 1000000 10 0 loop
		chained 2000000 7 "${AT[leaf]}" "${AT[after]}"
		tid=11 chained 2500001 5 "${AT[top]}"
		chained 4000000 9 "${AT[top]}"
	} | make-perf-data >in.data
	export_it in.data
	same "$(profile '.threads[] | "\(.pid) \(.tid) \(.isMainThread)", (samples | "\(.time) \(.weight) \([.stack | frames.name])")')" \
		"$(printf '%s\n' '10 10 true' '1 7 ["leaf","loop"]' '3 9 ["loop"]' '10 11 false' '1.500001 5 ["loop"]')"
	same "$(profile '.threads[0].name, .meta.interval')" $'na"me\\x1b\n2'
	export_it in.data --symbol leaf
	same "$(profile '.threads[] | samples.weight')" 7
}

test_events_and_recordings_get_tracks_of_their_own() {
	local period
	for period in 1500000 3000000; do
		{
			event
			id=2 type=1 event
			sample 1 10 0x1000
			id=2 sample 2 10 0x1000
		} | make-perf-data >"$period.data"
	done
	export_it 1500000.data 3000000.data
	same "$(profile '.threads[] | "\(.pid) \(.tid) \(.name) \(.samples | "\(.weightType) \(.weight[])")"')" "$(printf '%s\n' \
		'10 10 [unknown] (cycles) samples 1500000' '10 10/1 [unknown] (cpu-clock) tracing-ms 1.5' \
		'10.1 10.1 [unknown] (cycles) samples 3000000' '10.1 10.1/1 [unknown] (cpu-clock) tracing-ms 3')"
}

test_a_public_recording_has_the_threads_times_and_periods_that_perf_shows() {
	local file
	needs_recordings
	needs_program perf
	file=$(find "$RECORDINGS/" -name perf.data.callgraph_and_branch-3.8)
	export_it "$file"
	# Times count from the first sample here, in ns.
	perf script -i "$file" --ns -G -F tid,time,period 2>/dev/null | tr -d .: | sort -nk 2 |
		awk 'NR == 1 { first = $2 } { printf "%d %.0f %.0f\n", $1, $2 - first, $3 }' | sort >expected
	holds "$(cut -d ' ' -f 1 expected | uniq | wc -l) > 3"
	# shellcheck disable=SC2016 # These are jq's variables.
	diff expected <(profile '([.threads[].samples.time[]] | min) as $first | .threads[] | .tid as $tid | samples |
		"\($tid) \((.time - $first) * 1e6 | round) \(.weight)"' | sort)
}

test_samples_with_no_time_of_their_own_are_refused_or_counted() {
	local golden=$SOURCE_DIR/testdata/golden trace
	echo "400100 0x400200/0x400300/P/-/-/0" >untimed.txt
	for trace in "$golden"/{counted,exact,bts}.pebt untimed.txt; do
		exits 1 pebt export --to firefox "$trace" -o out.json
		said "needs the time of each sample"
		[[ ! -e out.json ]]
	done
	exits 0 pebt export --to firefox untimed.txt "$golden/perf-data.pebt" -o out.json
	said "left out 1 samples that have no time"
}

test_software_made_samples_say_so() {
	needs_source step
	build known_flow
	pebt record -q -b ./known_flow 1000000
	export_it
	[[ $(profile '.meta.extra[].entries[].value') == software-made* ]]
	same "$(profile '[.threads[] | samples.weight] | add')" "$(rows .events hot | jq -s add)"
}

test_the_profilers_own_reader_has_the_times_of_hot() {
	needs_source perf
	needs_libdw
	needs_program profiler-cli
	build callers -g -pthread
	pebt record -q -g -e cpu-clock:u -c 1000000 --stack-size 64000 ./callers deep
	export_it
	# The reader is a daemon, whose socket needs a short path.
	PROFILER_CLI_SESSION_DIR=$(mktemp -d)
	export PROFILER_CLI_SESSION_DIR PROFILER_CLI_NO_SYMBOLICATE=1
	trap 'profiler-cli stop; rm -r "$PROFILER_CLI_SESSION_DIR"' EXIT
	# `load` waits only half a second for it to start.
	profiler-cli load out.json 2>err || { said "did not become ready" && eventually profiler-cli status; }
	same "$(profiler-cli thread functions --json | jq -r '.functions[] | select(.library == "callers") | "\(.name) \(.selfSamples) \(.totalSamples)"' | sort)" \
		"$(rows 'select(.object // "" | endswith("/callers")) | "\(.symbol) \(.events / 1e6) \(.total_events / 1e6)"' hot --children | sort)"
}

run_tests
