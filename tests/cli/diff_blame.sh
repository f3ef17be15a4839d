#!/usr/bin/env bash
# What the gate makes of exact traces: who is answerable, for what, and at which line.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

COPY='s/kept = text;/free(kept), kept = strdup(text);/'
INLINE='s/APART void hash/inline __attribute__((always_inline)) void hash/'
DEARER='s/SPIN(20)/SPIN(60)/'

# edited SIDE SED-SCRIPT [RECORD-OPTION...]: records an edited tests/programs/answerable.c, in SIDE.pebt.
edited() {
	needs_source step
	needs_libdw
	mkdir -p "$1"
	sed "$2" "$SOURCE_DIR/tests/programs/answerable.c" >"$1/answerable.c"
	"$CC" -O1 -g -o "$1/answerable" "$1/answerable.c"
	pebt record -q --exact "${@:3}" -o "$1.pebt" "$1/answerable"
}

# line_of TEXT: in the new side's source.
line_of() {
	grep -nF "$1" new/answerable.c | cut -d : -f 1
}

# judged STATUS [OPTION...]
judged() {
	exits "$1" pebt diff base.pebt new.pebt --format json "${@:2}"
}

# blamed FILTER: of each regression's blame.
blamed() {
	jq -r ".regressions[].blame // empty | $1" out
}

unchanged() {
	judged 0
	same "$(jq -c .improvements out)" "[]"
}

test_work_in_a_library_is_one_finding_at_the_line_that_calls_it() {
	edited base ''
	edited new "$COPY"
	judged 4
	same "$(blamed '"\(.function) \(.line) \(.base_calls) \(.new_calls)"')" "lookup $(line_of 'no copy') 0 100"
	blamed '[.chain[].function] | join(" ")' | grep -E '^main lookup [a-zA-Z_]*strdup'
	exits 4 pebt diff base.pebt new.pebt
	same "$(head -n 1 out)" "1 regression of over 5%"
	grep -E "^1\. answerable.c:$(line_of 'no copy') in lookup now calls [a-zA-Z_]*strdup 100 times" out
	is_empty "$(sed -n '/no clear change/p' out)"
	exits 0 pebt diff new.pebt base.pebt
	grep "in lookup no longer calls" out
}

test_inlining_is_no_change_and_hides_no_rise() {
	edited base ''
	edited new "$INLINE"
	unchanged
	exits 0 pebt diff new.pebt base.pebt
	edited new "$INLINE; $DEARER"
	judged 4
	same "$(blamed '"\(.function) \(.line)"')" "hash $(line_of "hash's loop")"
}

test_a_rise_shows_in_a_function_that_was_inlined_into_a_far_greater_one() {
	local direct='s/^\tparse();/\tfor (int i = 0; i < 100; i++) hash();/'
	edited base "$direct"
	edited new "$direct; $INLINE"
	unchanged
	edited new "$direct; $INLINE; $DEARER"
	judged 4
	same "$(blamed '"\(.line) \(.includes_callees)"')" "$(line_of "hash's loop") false"
}

test_a_new_name_is_no_change_and_hides_no_rise() {
	edited base ''
	edited new 's/hash(/hash32(/'
	unchanged
	edited new "s/hash(/hash32(/; $DEARER"
	judged 4
	same "$(blamed '"\(.former_name) \(.function) \(.line)"')" "hash hash32 $(line_of "hash's loop")"
}

test_work_that_moves_between_a_caller_and_its_callee_is_no_change() {
	edited base ''
	edited new 's/SPIN(15)/SPIN(5)/; s/SPIN(10)/SPIN(20)/'
	unchanged
	exits 0 pebt diff new.pebt base.pebt
}

test_more_calls_are_blamed_on_the_caller() {
	edited base ''
	edited new 's/^\tscan(length);/\tfor (volatile int i = 0; i < 3; i++) scan(length);/'
	judged 4
	same "$(blamed '"\(.function) \(.line) \(.callee) \(.base_calls) \(.new_calls)"')" "main $(line_of 'scan(length)') scan 1 3"
	same "$(jq -r '.regressions[] | "\(.function) \(.change | round)"' out)" "scan 2"
}

test_a_new_call_of_an_old_function_is_blamed_at_the_call() {
	edited base ''
	edited new 's/kept = text;/hash();/'
	judged 4
	same "$(blamed '"\(.function) \(.line) \(.callee) \(.new_calls)"')" "lookup $(line_of 'no copy') hash 100"
}

test_a_new_inlined_call_is_blamed_at_the_call() {
	edited base "$INLINE"
	edited new "$INLINE; s/kept = text;/hash();/"
	judged 4
	same "$(blamed '"\(.function) \(.line)"')" "lookup $(line_of 'no copy')"
	edited new "$INLINE; s/check();  /&hash();/"
	judged 4
	same "$(blamed '"\(.function) \(.line)"')" "parse $(line_of "parser's check")"
	exits 0 pebt diff new.pebt base.pebt
	grep "answerable.c:$(line_of "parser's check") in parse" out
	edited new "$INLINE; $DEARER"
	judged 4
	same "$(blamed '"\(.function) \(.line)"')" "hash $(line_of "hash's loop")"
}

test_the_library_of_go_is_not_the_users_wherever_it_is_installed() {
	local folder
	for folder in /opt/tools/go/1.22/x64/src/strings:parse strings:parse /home/me/go/src/example.org/strings:hash; do
		edited base "/void hash/i #line 1 \"${folder%:*}/search.go\"
			/void check/i #line 30 \"answerable.c\""
		edited new "/void hash/i #line 1 \"${folder%:*}/search.go\"
			/void check/i #line 30 \"answerable.c\"
			s/SPIN(20)/SPIN(400)/"
		judged 4
		same "$(blamed .function)" "${folder#*:}"
	done
}

test_the_line_is_found_though_the_edit_has_renumbered_it() {
	edited base ''
	edited new '1s/$/\n\n/; s/^\tSPIN(3);/&\n\tSPIN(40); \/* added *\//'
	judged 4
	same "$(blamed .line)" "$(line_of added)"
}

test_an_entry_leaves_out_import_paths_and_anonymous_namespaces() {
	local name
	for name in '"\\"example.org\/v2\/sums.(*T).Hash\\""':'sums.(*T).Hash' '"_ZN12_GLOBAL__N_14hashEv"':hash; do
		edited base "s/^#define SPIN.*/&\\nstatic void hash(void) __asm__(${name%:*});/"
		edited new "s/^#define SPIN.*/&\\nstatic void hash(void) __asm__(${name%:*});/; $DEARER"
		exits 4 pebt diff base.pebt new.pebt
		grep -F " in ${name#*:} takes more" out
	done
}

test_static_functions_of_one_name_keep_their_own_lines() {
	local side file
	needs_source step
	needs_libdw
	for side in base:1000 new:2000; do
		mkdir "${side%:*}"
		for file in first:4000 "second:${side#*:}"; do
			echo "static void work(void) { for (int i = 0; i < ${file#*:}; i++); } void ${file%:*}(void) { work(); }" >"${file%:*}.c"
		done
		"$CC" -g -o "${side%:*}/twins" first.c second.c -x c - <<<'void first(void), second(void); int main(void) { first(); second(); }'
		pebt record -q --exact -o "${side%:*}.pebt" "${side%:*}/twins"
	done
	judged 4
	same "$(blamed '"\(.file | sub(".*/"; "")) \(.chain[1].function)"')" "second.c second"
}

test_a_function_fails_alone_only_if_code_in_or_around_it_changed() {
	edited base ''
	pebt record -q --exact -o new.pebt base/answerable 15000
	unchanged
	pebt record -q --exact -o new.pebt base/answerable 500000
	judged 4
	same "$(blamed '"\(.function) \(.changed_neighbour)"')" "scan null"
	edited new 's/: 5000/: 15000/'
	judged 4
	same "$(blamed '"\(.function) \(.changed_neighbour) \(.changed_line)"')" "scan main null"
}

test_the_edit_that_gives_unchanged_code_more_to_do_is_named() {
	edited base ''
	edited new '1s/$/\n/; s|scan(length);|scan(length * (argc + 2) / argc);|'
	exits 4 pebt diff base.pebt new.pebt
	grep "but that of main has changed, most at answerable.c:$(line_of 'scan(length *')\.$" out
}

test_a_program_that_was_rebuilt_in_place_draws_no_remark() {
	edited new '' --within lookup
	mv new.pebt base.pebt
	edited new "$COPY" --within lookup
	judged 4
	is_empty "$(cat err)"
}

test_functions_that_one_change_gives_more_to_do_share_an_entry() {
	local head given='s/void lookup(void)/void lookup(int length)/; s/SPIN(8)/SPIN(length \/ 100)/; s/lookup();/lookup(length);/'
	edited base "$given"
	edited new "$given; s/: 5000/: 15000/"
	judged 4
	same "$(blamed '"\(.function) \(.entry)"' | sort | xargs)" "lookup 1 scan 1"
	head=$(blamed .text | sed -n 1p)
	exits 4 pebt diff base.pebt new.pebt
	grep -Fx "1. $head" out
}

test_each_benchmark_is_judged_for_one_entry() {
	local regions=(--within lookup --within ballast)
	edited base '' "${regions[@]}"
	pebt record -q --exact "${regions[@]}" -o new.pebt base/answerable 5000 3
	judged 0
	same "$(jq -r '.benchmarks[] | "\(.name) \(.verdict) \(.change) \(.new_entries)"' out | sort | xargs)" \
		"ballast passed 0 1 lookup passed 0 3"
	edited new 's/SPIN(8)/SPIN(9)/' "${regions[@]}"
	judged 4
	same "$(jq -r '.benchmarks[] | select(.change > 0.05) | "\(.name) \(.verdict)"' out)" "lookup regressed"
	same "$(blamed '"\(.line) \(.measured_in) \(.benchmarks)"')" "$(line_of 'SPIN(9)') lookup [\"lookup\"]"
	judged 0 --region ballast
	edited new '' "${regions[@]}" --no-callers
	unchanged
}

test_a_file_gives_single_benchmarks_their_thresholds() {
	edited base '' --within lookup --within ballast
	edited new 's/SPIN(1000000)/SPIN(1200000)/; s/i < 100/i < 103/' --within lookup --within ballast
	judged 4
	printf '# noisy\n\n1 *\n30%% bal*\n5%% lookup\n9 no such thing\n' >limits
	judged 0 --benchmark-thresholds limits
	jq -r '.caveats[]' out | grep "no such thing has a threshold"
	echo '2.5% lookup' >>limits
	judged 4 --benchmark-thresholds limits
	same "$(blamed '"\(.function) \(.benchmarks)"')" 'lookup ["lookup"]'
	echo 'lookup 5%' >limits
	judged 1 --benchmark-thresholds limits
	said "not 'lookup 5%'"
}

test_modelled_cycles_see_what_instructions_do_not() {
	local reading='s/#include <string.h>/#include <fcntl.h>\n#include <unistd.h>/; s/text\[64\] = .*;/text[1 << 20];/
		s/kept = text;/{ int fd = open("\/dev\/zero", 0); kept += read(fd, text, SIZE); close(fd); }/'
	edited base "${reading/SIZE/64}"
	edited new "${reading/SIZE/1048576}"
	judged 4
	same "$(blamed '"\(.line) \(.chain[-1].function)"')" "$(line_of 'no copy') sys_read"
	same "$(blamed '.evidence[] | select(.new > 2 * .base) | "\(.metric) \(.new)"')" "system-call-bytes $((100 << 20))"
	same "$(jq -r '[.regressions[].metric] | unique[]' out)" modelled-cycles
	judged 0 --metric instructions
	judged 0 --metric system-calls
	judged 5 --event modelled-cycles
}

test_a_mispredict_more_or_less_fails_nothing() {
	local options=(--model --within lookup)
	edited base '' "${options[@]}"
	edited new '/void lookup/,/^}/s/^}/__asm__ volatile("cmp %eax, %eax; je 1f; nop; 1:");\n}/' "${options[@]}"
	judged 0 --threshold 1
	same "$(jq '.benchmarks[0].change > 0.01' out)" true
	judged 4 --threshold 1 --metric modelled-mispredicts
}

test_instructions_are_judged_unless_both_sides_have_one_model() {
	edited base ''
	edited new "$DEARER" --model
	judged 4
	same "$(jq -r '.regressions[].metric' out)" instructions
	jq -r '.caveats[]' out | grep "different models"
	judged 1 --metric modelled-cycles
	edited new "$DEARER"
	judged 4 --event instructions
	jq -r '.caveats[]' out | grep "has no modelled cycles"
	edited base '' --model
	edited new "$DEARER" --model
	exits 4 pebt diff base.pebt new.pebt
	grep "modelled, and not measured" out
	is_empty "$(sed -n '/samples/p' out)"
}

test_taken_branches_fail_only_if_they_are_asked_for() {
	local jump='s/SPIN(8);/__asm__ volatile("FIRST; 1:"); &/'
	edited base "${jump/FIRST/.rept 8; nop; .endr}" --within lookup
	edited new "${jump/FIRST/jmp 2f; 2: jmp 1f; .rept 6; nop; .endr}" --within lookup
	judged 0 --threshold 15
	judged 4 --threshold 15 --metric taken-branches
	edited base "${jump/FIRST/.rept 400; nop; .endr}"
	edited new "${jump/FIRST/.rept 400; jmp 2f; 2:; .endr}"
	jq -e '.compared[] | select(.function == "lookup" and .metric == "modelled-cycles") | .change > 0.05' \
		<(pebt diff base.pebt new.pebt --format json)
	judged 0
}

test_a_baseline_without_callers_is_judged_by_what_it_holds() {
	edited base '' --no-callers
	edited new "$INLINE"
	unchanged
	jq -r '.caveats[]' out | grep "no callers"
	edited new "s/hash(/hash32(/; $DEARER"
	judged 4
	same "$(blamed '"\(.line) \(.includes_callees)"')" "$(line_of "hash's loop") false"
}

test_a_rise_within_the_spread_of_the_runs_does_not_pass() {
	local length
	edited base ''
	for length in 1 2 3 4; do pebt record -q --exact -o "$length.pebt" base/answerable "${length}00000"; done
	exits 5 pebt diff --base 1.pebt 2.pebt --new 3.pebt 4.pebt
	grep "its runs differ too much" out
}

test_a_comment_shows_twenty_lines_and_a_pass_only_a_few() {
	edited base ''
	edited new "$COPY; $DEARER; s/SPIN(10)/SPIN(40)/; s/SPIN(length)/SPIN(3 * length)/; s/SPIN(1000000)/SPIN(1100000)/"
	exits 4 pebt diff base.pebt new.pebt --format markdown
	same "$(grep -cE '^[0-9]\. ' out)" 5
	holds "$(sed '/<details>/q' out | wc -l) <= 20"
	exits 0 pebt diff base.pebt base.pebt
	holds "$(wc -l <out) < 10"
}

test_libc_is_not_the_users_code_in_redacted_traces() {
	local side
	needs_libsodium
	edited base ''
	edited new "$COPY"
	for side in base new; do
		pebt redact -q $side.pebt --keep files,symbols -o safe.pebt
		mv safe.pebt $side.pebt
	done
	judged 4
	same "$(blamed .function | sort -u)" lookup
}

run_tests
