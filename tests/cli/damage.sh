#!/usr/bin/env bash
# Cut, damaged and hostile traces, verify and recover.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

test_recover_keeps_the_other_chunks_and_records_the_loss() {
	local chunks kept
	random-trace 2 2000 1 t.pebt | grep ^sample >all
	mapfile -t chunks < <(grep -obUaP '\xd1\x5aDATA' t.pebt | cut -d : -f 1)
	patch t.pebt $((chunks[1] + 400)) overwritten
	exits 3 pebt verify t.pebt
	grep -q "damaged; .pebt recover. can keep" out
	exits 3 pebt recover t.pebt -o whole.pebt
	exits 0 pebt verify whole.pebt
	exits 0 pebt info whole.pebt
	said "cut short or damaged"
	kept=$(info .samples whole.pebt)
	cmp <(list-trace whole.pebt 1 | grep ^sample | sort) <({ list-trace t.pebt 1 2>/dev/null || :; } | grep ^sample | sort)
	same "$(info '.recordings[].omitted[] | select(.what == "samples lost to damage").count' whole.pebt)" \
		$(($(wc -l <all) - kept))
}

test_verify_judges_each_input_and_gives_the_worst_status() {
	random-trace 1 50 1 good.pebt >/dev/null
	head -c -1 good.pebt >cut.pebt
	exits 3 pebt verify cut.pebt good.pebt
	same "$(cut -d ' ' -f 1,2 out | xargs)" "cut.pebt: damaged; good.pebt: sound,"
	exits 1 pebt verify missing.pebt cut.pebt
}

test_verify_finds_an_index_that_lies() {
	random-trace 1 50 1 t.pebt >/dev/null
	edit-trace flip indx 5 <t.pebt >lying.pebt
	exits 3 pebt verify lying.pebt
	said index
}

test_a_claim_of_gigabytes_is_refused_at_once() {
	random-trace 1 50 1 t.pebt >/dev/null
	edit-trace claim 268435456 <t.pebt >bomb.pebt
	exits 1 pebt dump bomb.pebt
	said "far more than a real chunk's"
}

test_a_recorded_path_is_opened_only_if_it_is_a_regular_file() {
	needs_program strace
	[[ -z $SANITIZER_CFLAGS ]] || skip "the leak checker cannot run under strace"
	mkfifo fifo
	{
		event
		mmap 1 10 0x1000 4096 0 "$PWD/fifo"
		mmap 1 10 0x2000 4096 0 /dev/zero
		sample 2 10 0x1008 0x2010/0x1008
	} | make-perf-data >in.data
	timeout 20 strace -f -o calls -e trace=open,openat pebt blocks -q in.data 2>/dev/null || :
	grep -q in.data calls
	is_empty "$(grep -E 'fifo"|/dev/zero"' calls | grep -v O_PATH || :)"
}

run_tests
