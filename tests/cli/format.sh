#!/usr/bin/env bash
# Made-up records through the writer, and back through both decoders.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

# round_trips SEED RECORDS
round_trips() {
	random-trace "$1" "$2" 1 t.pebt >expected
	list-trace t.pebt 1 | cmp - expected
	list-trace t.pebt 3 | cmp - expected
	reference-decoder t.pebt | cmp - expected
	random-trace "$1" "$2" 4 again.pebt >/dev/null
	cmp t.pebt again.pebt
}

for seed in $(seeds 24); do
	run_case "seed $seed round-trips" round_trips "$seed" $((seed * seed * 8 - 8))
done

test_every_made_up_record_dumps_as_json() {
	random-trace 1 500 1 t.pebt >expected
	same "$(samples .type t.pebt | wc -l)" "$(grep -c ^sample expected)"
	same "$(info .samples t.pebt)" "$(grep -c ^sample expected)"
}

# The offset of each data chunk, and of whatever follows the last.
data_chunks() {
	grep -obUaP '\xf7pebt\x8c\xd1\x5a(DATA|INDX)' t.pebt | cut -d : -f 1
}

test_an_overwritten_chunk_costs_that_chunk_only() {
	local chunks before through place
	random-trace 2 2000 1 t.pebt | grep ^sample >all
	mapfile -t chunks < <(data_chunks)
	holds "${#chunks[@]} > 3"
	before=$(head -c "${chunks[1]}" t.pebt | info .samples - || :)
	through=$(head -c "${chunks[2]}" t.pebt | info .samples - || :)
	for place in 0 25 400; do
		cp t.pebt damaged.pebt
		patch damaged.pebt $((chunks[1] + place)) overwritten
		exits 3 pebt dump damaged.pebt
		said "$((through - before)) of its $(wc -l <all) samples are lost"
		exits 1 list-trace damaged.pebt 2
		grep ^sample out | cmp - <(sed "$((before + 1)),${through}d" all)
	done
}

test_a_cut_trace_is_never_taken_for_a_whole_one() {
	local size whole
	random-trace 2 200 1 t.pebt >/dev/null
	whole=$(wc -c <t.pebt)
	for size in 16 17 $(data_chunks) $((whole / 2)) $((whole - 62)) $((whole - 1)); do
		head -c "$size" t.pebt >cut.pebt
		exits 3 pebt info cut.pebt --format json
		said cut.pebt
		same "$(jq .complete out)" false
	done
}

test_call_chains_that_come_again_take_little_room() {
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 2000; i++)
			chains[i % 100] = chains[i % 100] sprintf("\t%x\n", 4194304 + int(rand() * 1000))
		for (i = 0; i < 5000; i++)
			print "prog 7/7 1.1: 1 cycles:\n" chains[int(rand() * 100)]
	}' | pebt import -q -
	holds "$(info .samples) == 5000 && $(wc -c <trace.pebt) < 40000"
}

run_tests
