#!/usr/bin/env bash
# How tables fit a terminal, and the fields that programs are promised.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

readonly GOLDEN=$SOURCE_DIR/testdata/golden
export LC_ALL=C.UTF-8

# on_terminal COLUMNS ARGUMENT...: what pebt shows there.
on_terminal() {
	needs_program script
	NO_COLOR=1 script -qec "stty cols $1; pebt $(printf '%q ' "${@:2}")" /dev/null </dev/null | tr -d '\r'
}

headings() {
	on_terminal "$@" -q | grep -m 1 ' share \|^share ' | xargs
}

record_long_names() {
	needs_source step
	cat >long.c <<-'END'
		static volatile long x;
		__attribute__((noinline)) void größe_of_a_function_whose_name_is_far_too_long_for_a_terminal_é(long n)
		{ for (long i = 0; i < n; i++) x += i; }
		int main(void) { for (int i = 0; i < 20; i++) größe_of_a_function_whose_name_is_far_too_long_for_a_terminal_é(1000); }
	END
	cc -O1 -g long.c -o a-server-with-a-long-name
	pebt record -q --exact --ordered -o long.pebt ./a-server-with-a-long-name
}

# fits COLUMNS ARGUMENT...: a command to copy may be longer. wc counts cells, and not characters.
fits() {
	on_terminal "$@" >shown || fail "pebt ${*:2}: $(<shown)"
	grep -v '^ *\$ pebt' shown >screen
	holds "$(wc -l <screen) > 0 && $(wc -L <screen) <= $1"
	iconv -f UTF-8 screen >/dev/null
}

test_all_that_people_read_fits_a_terminal() {
	local width command
	needs_program script
	record_long_names
	pebt record -q --exact -o counted.pebt ./a-server-with-a-long-name
	for width in 60 80 100 120; do
		for command in branches blocks loops paths calls latency hot mix summary info verify; do
			fits $width $command long.pebt
		done
		fits $width blocks long.pebt --annotate main
		fits $width hot long.pebt --by instruction
		fits $width diff counted.pebt counted.pebt --top 0
		fits $width history counted.pebt counted.pebt
		fits $width mem "$GOLDEN/pebs.pebt"
		fits $width list
		fits $width --help
		fits $width record --help
	done
	fits 80 timeline "$GOLDEN/waits.pebt"
}

test_a_long_name_loses_its_middle_and_keeps_its_offset() {
	local offset
	needs_program script
	record_long_names
	offset=$(rows .from_offset branches --top 1 long.pebt)
	on_terminal 100 branches --top 1 long.pebt | grep -E "größe_of\w*\.\.\.\w*_é\+$(printf %#x "$offset") "
}

# sampled NAME...: trace.pebt has a function of each name, and the first has the most samples.
sampled() {
	local name number=0 left
	for name; do
		for ((left = $# - number++; left > 0; left--)); do
			printf 'server 10/11 5.000: 1000000000 cycles:\n\t%x010 %s+0x10 (/x/prog)\n\n' "$number" "$name"
		done
	done >samples.txt
	pebt import -q samples.txt
}

test_names_that_are_cut_still_differ_and_are_taken_back() {
	local label names=(
		handle_one_request_of_the_{reading,writing}_kind_that_came_from_a_client
		在庫を数えるための非常に長い名前を持っている関数です
		'sort<std::pair<'{int,long}', std::allocator<char> >, std::less<void> >(std::vector<int>&, bool, bool)'
		'a_namespace::a_class_with_a_long_name::an_overloaded_method('{int,char,}')'
	)
	sampled "${names[@]}"
	fits 46 hot -q
	sed -n 's/.*%  .*[0-9]  //p' screen >labels
	same "$(sort -u labels | wc -l)" ${#names[@]}
	while read -r label; do
		rows .symbol hot "$label"
	done <labels >found
	same "$(<found)" "$(printf '%s\n' "${names[@]}")"
}

test_a_number_is_never_cut() {
	sampled a_function_of_version_1234567890_with_a_name_that_is_long
	for width in {50..110..3}; do
		on_terminal "$width" hot -q | sed -n '$s/.* a_fun//p' | tr -cd '0-9\n'
	done | sort -u >digits
	same "$(<digits)" $'\n1234567890'
}

test_the_least_important_columns_go_first_and_are_counted() {
	needs_program script
	all=$(pebt branches -q "$GOLDEN/lbr.pebt" | sed -n 2p | xargs)
	same "$(headings 300 branches "$GOLDEN/lbr.pebt")" "$all"
	same "$(headings 50 branches "$GOLDEN/lbr.pebt")" "share from to"
	same "$(headings 50 branches --sort cycles "$GOLDEN/lbr.pebt")" "share cycles from to"
	same "$(headings 80 branches "$GOLDEN/lbr.pebt")" "share count mispredicts miss rate from to"
	same "$(on_terminal 80 branches "$GOLDEN/lbr.pebt" | tail -1)" "pebt: left out 1 column, which \`| cat\` shows"
}

test_notes_follow_the_answer_even_if_it_is_not_read() {
	pebt blocks --annotate '*' "$GOLDEN/perf.pebt" >both 2>&1
	same "$(awk '{ print /^pebt: / ? "note" : "answer" }' both | uniq | xargs)" "answer note"
	exec 3> >(:)
	wait $!
	pebt blocks --annotate '*' "$GOLDEN/perf.pebt" >&3 2>err || :
	said "no branches show"
}

test_only_text_on_a_terminal_loses_anything() {
	needs_program script
	same "$(on_terminal 30 dump -q "$GOLDEN/lbr.pebt")" "$(pebt dump -q "$GOLDEN/lbr.pebt")"
	same "$(on_terminal 30 export -q --to perf-script -o - "$GOLDEN/lbr.pebt")" "$(pebt export -q --to perf-script -o - "$GOLDEN/lbr.pebt")"
	for format in csv json; do
		same "$(on_terminal 30 branches -q --format $format "$GOLDEN/lbr.pebt")" "$(pebt branches -q --format $format "$GOLDEN/lbr.pebt")"
	done
	same "$(on_terminal 30 branches -q --full-names "$GOLDEN/lbr.pebt" | tr -d '# ')" "$(COLUMNS=30 pebt branches -q "$GOLDEN/lbr.pebt" | tr -d ' ')"
}

test_csv_and_json_have_the_same_fields_in_the_same_order() {
	for command in "branches lbr" "blocks lbr" "hot pebs" "mem pebs" "loops exact" "calls exact"; do
		trace=$GOLDEN/${command#* }.pebt
		same "$(pebt "${command% *}" -q --format csv --top 1 "$trace" | sed -n 1p)" \
			"$(pebt "${command% *}" -q --format json "$trace" | jq -r '.[0] | keys_unsorted | join(",")')"
	done
}

run_tests
