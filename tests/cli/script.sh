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
	sed $'s/ /\xc2\xa0/g' banner >from-a-page
	printf '# a comment\0\n' | cat - clean >padded
	for form in crlf bom banner blank unended from-a-page padded; do
		exits 0 pebt dump "$form"
		same "$(tail -n +2 out)" "$(pebt dump clean | tail -n +2)"
		same "$(info '.recordings[0].id' "$form")" "$(info '.recordings[0].id' clean)"
	done
}

test_text_that_is_spoilt_on_its_way_is_refused_with_its_line_and_the_cause() {
	local -r sample=" 400010 0x400020/0x400010/P"
	printf '%s\r' "# a comment" "$sample" >from-an-old-mac
	exits 1 pebt hot from-an-old-mac
	said "line 1 has a carriage return in it"
	seq -f "$sample/-/-/%g" 50000 | tr '\n' '\r' >long
	exits 1 pebt hot long
	said "line 1 has a carriage return in it"
	printf '%s\n%s\0\n' "$MAPPING" "$sample" >padded
	exits 1 pebt hot -q padded
	said "in line 2, it has a NUL byte"
	echo "$sample" | iconv -t UTF-16LE >unmarked-utf-16
	exits 1 pebt hot unmarked-utf-16
	said "line 1 has a NUL byte"
	printf '%s\n' one two three >prose
	exits 1 pebt hot prose
	said "up to line 3 its text has no sample"
}

test_a_hole_of_zeros_costs_its_own_line_only() {
	printf ' 400010 0x400020/0x400010/P\n\0\0\0\0/0x400010/P\n 400030 0x400040/0x400030/P\n' >in.txt
	exits 3 pebt import in.txt
	same "$(samples .ip | xargs || :)" "0x400010 0x400030"
	exits 3 pebt info
	grep -F "in line 2, it has a NUL byte" out
}

test_entries_of_branches_that_were_not_taken_are_left_out_and_counted() {
	echo " 400010 0x400080/0x402000/P/-/-/0/COND/SPEC_WRONG_PATH 0x400020/0x400010/P/-/-/5/COND/SPEC_CORRECT_PATH" \
		"0x400018/0x400040/PN/-/-/2/COND/- 0x400020/0x400010/P/-/-/1/COND/NON_SPEC_CORRECT_PATH" >in.txt
	{
		event
		sample 1 10 0x400010 "0x400080/0x402000/$((PREDICTED | 1 << 24))" "0x400020/0x400010/$((PREDICTED | 5 << 4 | 3 << 24))" \
			"0x400018/0x400040/$((PREDICTED | 2 << 4 | 1 << 33))" "0x400020/0x400010/$((PREDICTED | 1 << 4 | 2 << 24))"
	} | make-perf-data >in.data
	for file in in.txt in.data; do
		exits 0 pebt import "$file"
		said "on a wrong path: 1"
		said "branches that were not taken: 1"
		same "$(stacks)" "0x400010 0x400020/0x400010/false/7 0x400020/0x400010/false/1"
		same "$(rows '"\(.start) \(.count)"' blocks)" "0x400010 1"
	done
}

test_a_sample_that_cannot_be_read_is_reported_with_its_line() {
	printf '%s\n' "$MAPPING" " 400010 0x400020/0x400010/P" " 400010 0x400020/0x4000zz/P" >in.txt
	exits 3 pebt import in.txt
	said "in.txt: line 3 is left out"
	same "$(info .samples || :)" 1
}

test_names_that_look_like_other_fields_are_names() {
	local line
	while read -r line; do
		same "$(echo "${line#*|}" | samples '"\(.comm) \(.pid) \(.ip) \(.data_address)"' -)" "${line%|*} 10 0x401234 null"
	done <<-END
		prog|prog 10/10 1.1: 1 cycles:u:           401234 face1 (/bin/prog)
		prog|prog 10/10 1.1: 1 cycles:u: 401234 f1 (/bin/prog)
		prog|prog 10/10           401234 add2 (/bin/prog)
		#worker|#worker 10/10 1.1: 1 cycles: 401234
		sshd: alice|sshd: alice 10/10 cycles: 401234
	END
}

test_the_texts_own_names_are_kept() {
	printf '%s\n' 'prog 7/7 1.1: 5 cycles:' \
		$'\tffffffffc0001000 bpf_prog_1+0x10 (bpf_prog_1)' \
		$'\tffffffff81000010 do_syscall_64+0x10 ([kernel.kallsyms])' \
		$'\t1010 std::function<int (int)>::operator()+0x10 (inlined)' \
		$'\t1010 (anonymous namespace)::apply(int (*)(int))+0x10 (./a.out)' \
		$'\t2020 [unknown] (/lib/with space (1).so)' \
		$'\t7f0000000020 Ljava/lang/String;::length (/tmp/perf-7.map)' >in.txt
	pebt import -q in.txt
	same "$(pebt export -q --to folded | tr ';' '\n')" "$(printf '%s\n' 'Ljava/lang/String:::length' '[with space (1).so]' \
		'(anonymous namespace)::apply(int (*)(int))' 'std::function<int (int)>::operator()' 'do_syscall_64_[k]' 'bpf_prog_1 5')"
}

test_a_name_with_a_digit_is_no_pid() {
	local indent
	for indent in $'\t' '        '; do
		printf '%s\n' 'worker3 17 cycles:' "${indent}400010 f (/x/prog)" "${indent}400020 g (/x/prog)" '' >in.txt
		same "$(samples '"\(.comm) \(.tid) \(.period) \(.callchain | length)"' in.txt)" "worker3 17 null 2"
	done
}

test_source_lines_do_not_end_a_call_chain() {
	printf '%s\n' 'prog 7/7 1.1: 1 cycles:' $'\t400010 f (/x/prog)' '  a.c:12' $'\t400020 g (/x/prog)' '  a.c:20' >in.txt
	same "$(samples '.callchain | length' in.txt)" 2
}

test_a_text_that_stops_in_its_last_lines_first_branch_is_cut() {
	printf ' 400010 0x400020/0x400010/P/-/-/1\n 400010 0x400020/0x40' >in.txt
	exits 3 pebt import in.txt
	said "line 2 is left out: a branch is cut short"
}

test_texts_that_start_alike_are_not_taken_for_one_recording() {
	local event
	for event in cycles cache-misses; do
		{ printf "$MAPPING%.0s\n" {1..500} && echo "prog 7/7 1.1: 5 $event: 400010"; } >"$event"
		{ printf 'prog 7/7 1.1: 5 cs: 400010%.0s\n' {1..20} && tail -n 1 "$event"; } >"late-$event"
	done
	same "$(rows .event hot cycles cache-misses | xargs)" "cycles cache-misses"
	exits 1 pebt hot late-cycles late-cache-misses
	said "has the id of an earlier input's, but other events"
}

test_an_event_is_selected_without_its_pmu() {
	printf 'prog 7/7 1.1: 5 %s: 400010\n' cpu/cycles/u cpu_core/cycles/u msr/cycles/ >in.txt
	same "$(samples .event in.txt --event cycles | xargs)" "cpu/cycles/u cpu_core/cycles/u"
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
