#!/usr/bin/env bash
# The rules of docs/architecture.md.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# The folders, from the top down.
layers() {
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	sed -nE 's/^\| `(lib|tools)\/([a-z]+)\/` .*/\2/p' "$SOURCE_DIR/docs/architecture.md"
}

# sources_with GREP-ARGUMENT...
sources_with() {
	(cd "$SOURCE_DIR" && grep -rE --include '*.[ch]' "$@") || (($? == 1))
}

# Lines of "USER USED". A source file and its header are one unit.
includes() {
	sources_with -o '^#include "[^"]*\.h"' lib tools | sed -E 's/^(lib|tools)\/(.*)\.[ch]:#include "(.*)\.h"/\2 \3/'
}

test_no_folder_includes_one_above_it() {
	same "$(layers | sort | xargs)" "$(find "$SOURCE_DIR"/{lib,tools}/* -prune -type d ! -name include -printf '%f\n' | sort | xargs)"
	is_empty "$(includes | awk 'NR == FNR { level[$1] = NR; next }
		{ split($1, user, "/"); split($2, used, "/") } used[1] in level && level[used[1]] < level[user[1]]' <(layers) -)"
}

test_no_files_include_each_other() {
	holds "$(includes | wc -l) > 500"
	includes | tsort >/dev/null
}

test_no_folders_include_each_other() {
	includes | awk '{ for (i = 1; i <= 2; i++) sub(/\/?[^\/]*$/, "/", $i) } 1' | tsort >/dev/null
}

test_only_the_format_knows_how_chunks_are_encoded() {
	is_empty "$(sources_with --exclude-dir format \
		'format/(columns|stacks)/|\b(COLUMN_[A-Z_]{4,}|TABLE_[A-Z]+S|STACKS_[A-Z]+)\b|\bbatch_(get|rows|load)|batch->(decoder|walk|reader)' lib tools)"
}

test_analyses_views_and_commands_do_not_read_chunks_themselves() {
	is_empty "$(sources_with '#include "format/' lib/analysis)"
	same "$(sources_with -l '\binputs_next\(' lib tools | grep -v /inputs | xargs)" lib/query/pass/pass.c
}

test_the_module_the_reference_decoder_and_the_examples_use_nothing_private() {
	is_empty "$(sources_with '#include ("[^"]*/|<pebt/)' kmod format-spec)"
	is_empty "$(sources_with '#include "' examples)"
}

test_only_capture_names_linuxs_headers() {
	is_empty "$(sources_with --exclude-dir capture '#include <(linux|asm)/' lib tools)"
}

test_the_library_never_prints_or_exits() {
	is_empty "$(sources_with '\b(v?f?printf|f?puts|perror|exit|abort)\(|\bstd(out|err)\b' lib)"
}

test_every_function_is_used() {
	local objects=("$BUILD_DIR"/lib/*.a "$BUILD_DIR"/lib/.libs/*.a "$BUILD_DIR"/tools/*.a)
	nm --defined-only "${objects[@]}" | awk '$2 == "T" && $3 !~ /^pebt_/ { print $3 }' | sort -u >defined
	holds "$(wc -l <defined) > 500"
	# Its declaration and its definition are two of the times that it is named.
	is_empty "$(sources_with -h '' lib tools | grep -owFf defined | sort | uniq -c | awk '$1 < 3 { print $2 }' | xargs)"
}

test_mix_learns_of_a_trace_only_through_the_public_api() {
	nm --undefined-only "$BUILD_DIR"/tools/commands/*mix.o | awk '{ print $2 }' >used
	grep -qx pebt_program_code used
	# It may use lib/base/, as it does the C library.
	find "$BUILD_DIR"/lib/{format,model,symbols,query,program,analysis} -name '*.o' -exec nm --defined-only {} + |
		awk '$2 == "T" && $3 !~ /^pebt_/ { print $3 }' >private
	is_empty "$(grep -xFf private used || :)"
}

run_tests
