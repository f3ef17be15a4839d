#!/usr/bin/env bash
# The text of perf script as input.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

readonly MAPPING='PERF_RECORD_MMAP2 7/7: [0x400000(0x1000) @ 0 00:00 0 0]: r-xp /x/prog'

stacks() {
	samples '"\(.ip) \([.branches[] | "\(.from)/\(.to)/\(.mispredicted)/\(.cycles)"] | join(" "))"' "$@"
}

has_indexed_counts() {
	exits 0 pebt import "$RECORDINGS/$1"
	same "$(info '"\(.samples) \(.branches)"')" "$2 $3"
}

if [[ -f $RECORDINGS/INDEX.tsv ]]; then
	while read -r file count entries; do
		run_case "$file has its counts" has_indexed_counts "$file" "$count" "$entries"
	done < <(awk -F '\t' '$7 ~ /LBR-text/ { print $1, $2, $3 }' "$RECORDINGS/INDEX.tsv")
fi

# equals_the_data FIELDS: what perf prints of a real recording, against the recording itself.
equals_the_data() {
	local file=$RECORDINGS/perf_data_converter/perf.data.callgraph_and_branch-3.8
	needs_recordings
	needs_program perf
	perf script -f -i "$file" --show-mmap-events --show-task-events "$@" >script.txt 2>/dev/null
	exits 0 pebt import script.txt
	cmp <(stacks | cut -d ' ' -f 2- | sort) <(stacks "$file" | cut -d ' ' -f 2- | sort)
	[[ $* == *pid* ]] || return 0
	cmp <(rows '"\(.count) \(.from_object) \(.from_addr)"' branches --raw --object chrome | sort) \
		<(rows '"\(.count) \(.from_object) \(.from_addr)"' branches --raw --object chrome "$file" | sort)
}

for layout in "-F brstack" "-G -F ip,brstack" "-F ip,brstack" "-G -F pid,ip,brstack" "-G -F pid,ip,dso,brstack" \
	"--header -F +pid,+brstack" "--ns -G -F comm,pid,tid,time,period,event,ip,sym,symoff,dso,brstack"; do
	read -ra options <<<"$layout"
	run_case "perf script $layout equals the data" equals_the_data "${options[@]}"
done

test_every_form_of_an_entry_gives_the_same_branch() {
	local entry
	for entry in M/-/-/5 M/-/-/5/ M/-/-/5/COND M/-/-/5/-/NON_SPEC_CORRECT_PATH M/-/-/5//- M/X/A/5; do
		same "$(echo " 400010 0x400020/0x400010/$entry" | stacks -)" "0x400010 0x400020/0x400010/true/5"
	done
	same "$(echo " 400010 0x400020(/x/a b)/0x400010(/x/a b)/P/-/-/0  0x1/0x2/-/-/-/0" | stacks -)" \
		"0x400010 0x400020/0x400010/false/null 0x1/0x2/null/null"
}

test_a_repeat_count_weighs_its_sample() {
	printf '%s\n' "$MAPPING" 5 " 400010 0x400020/0x400010/M" 2 " 400010 0x400020/0x400010/P" " 400010 0x400020/0x400010/P" >in.txt
	same "$(rows '"\(.count) \(.weight) \(.mispredicts) \(.from_object)"' branches in.txt)" "8 8 5 /x/prog"
	same "$(rows .samples hot in.txt)" 8
}

test_text_as_it_is_pasted_gives_the_same_samples() {
	local form
	printf '%s\n' "$MAPPING" " 400010 0x400020/0x400010/M/-/-/1" " 400030 0x400040/0x400030/P/-/-/2" >clean
	sed 's/$/\r/' clean >crlf
	printf '\xef\xbb\xbf' | cat - clean >bom
	printf '%s\n' '$ perf script -F ip,brstack' 'Warning: 3 lost chunks' '```' | cat - clean >banner
	sed G clean >blank
	head -c -1 clean >unended
	for form in crlf bom banner blank unended; do
		exits 0 pebt dump "$form"
		same "$(tail -n +2 out)" "$(pebt dump clean | tail -n +2)"
	done
}

test_a_sample_that_cannot_be_read_is_reported_with_its_line() {
	printf '%s\n' "$MAPPING" " 400010 0x400020/0x400010/P" " 400010 0x400020/0x4000zz/P" >in.txt
	exits 3 pebt import in.txt
	said "in.txt: line 3 is left out"
	same "$(info .samples || :)" 1
}

test_zstd_is_read_as_it_is_and_other_compressions_get_the_pipe() {
	needs_program zstd
	needs_program xz
	printf '%s\n' "$MAPPING" " 400010 0x400020/0x400010/P" >in.txt
	pebt import -q in.txt
	{
		event
		sample 1 10 0x400010 "0x400020/0x400010/$PREDICTED"
	} | make-perf-data >in.data
	for file in in.txt in.data trace.pebt; do
		same "$(zstd -c "$file" | stacks -)" "0x400010 0x400020/0x400010/false/null"
	done
	gzip -k in.txt
	xz in.txt
	exits 1 pebt info in.txt.gz
	said "zcat FILE | pebt"
	exits 1 pebt info in.txt.xz
	said "xzcat FILE | pebt"
}

run_tests
