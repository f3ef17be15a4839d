#!/usr/bin/env bash
# How tables fit a terminal, and the fields that programs are promised.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

readonly GOLDEN=$SOURCE_DIR/testdata/golden
export LC_ALL=C.UTF-8

# on_terminal COLUMNS ARGUMENT...: what pebt shows there.
on_terminal() {
	needs_program script
	NO_COLOR=1 script -qec "stty cols $1; pebt $(printf '%q ' "${@:2}") -q" /dev/null </dev/null | tr -d '\r'
}

headings() {
	on_terminal "$@" | sed -n 2p | xargs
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

test_tables_fit_a_terminal() {
	needs_program script
	record_long_names
	for width in 80 100 132; do
		for command in branches blocks loops paths calls latency hot; do
			on_terminal $width $command long.pebt >screen
			holds "$(wc -l <screen) > 2 && $(wc -L <screen) <= $width"
			iconv -f UTF-8 screen >/dev/null
		done
		holds "$(on_terminal $width mem "$GOLDEN/pebs.pebt" | wc -L) <= $width"
	done
}

test_a_long_name_loses_its_middle_and_keeps_its_offset() {
	needs_program script
	record_long_names
	offset=$(rows .from_offset branches --top 1 long.pebt)
	on_terminal 100 branches --top 1 long.pebt | grep -E "größe_of\w*\.\.\.\w*_é\+$(printf %#x "$offset") \(a-s[a-z-]*\.\.\.[a-z-]*\)"
}

test_the_least_important_columns_go_first_and_are_counted() {
	needs_program script
	all=$(pebt branches -q "$GOLDEN/lbr.pebt" | sed -n 2p | xargs)
	same "$(headings 300 branches "$GOLDEN/lbr.pebt")" "$all"
	same "$(headings 30 branches "$GOLDEN/lbr.pebt")" "share from to"
	same "$(headings 30 branches --sort cycles "$GOLDEN/lbr.pebt")" "share cycles from to"
	same "$(headings 80 branches "$GOLDEN/lbr.pebt")" "share count mispredicts of taken from to"
	same "$(on_terminal 80 branches "$GOLDEN/lbr.pebt" | tail -1)" "--full-names shows 1 more column"
}

test_only_text_on_a_terminal_loses_anything() {
	needs_program script
	for format in csv json; do
		same "$(on_terminal 30 branches --format $format "$GOLDEN/lbr.pebt")" "$(pebt branches -q --format $format "$GOLDEN/lbr.pebt")"
	done
	same "$(on_terminal 30 branches --full-names "$GOLDEN/lbr.pebt" | tr -d '# ')" "$(COLUMNS=30 pebt branches -q "$GOLDEN/lbr.pebt" | tr -d ' ')"
}

test_csv_and_json_have_the_same_fields_in_the_same_order() {
	for command in "branches lbr" "blocks lbr" "hot pebs" "mem pebs" "loops exact" "calls exact"; do
		trace=$GOLDEN/${command#* }.pebt
		same "$(pebt "${command% *}" -q --format csv --top 1 "$trace" | sed -n 1p)" \
			"$(pebt "${command% *}" -q --format json "$trace" | jq -r '.[0] | keys_unsorted | join(",")')"
	done
}

run_tests
