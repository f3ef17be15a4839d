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

test_no_folder_of_capture_includes_one_above_it() {
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	sed -n '/^| Subfolder/,/^$/p' "$SOURCE_DIR/docs/architecture.md" | cut -d '|' -f 2 | grep -n '`' | tr -d '`/,' | tr : ' ' |
		awk '{ for (i = 2; i <= NF; i++) print $i, $1 }' >levels
	same "$(cut -d ' ' -f 1 levels | sort | xargs)" "$(find "$SOURCE_DIR"/lib/capture/* -prune -type d -printf '%f\n' | sort | xargs)"
	is_empty "$(includes | awk 'NR == FNR { level[$1] = $2; next } { split($1, user, "/"); split($2, used, "/") }
		user[1] == "capture" && used[1] == "capture" && user[2] != used[2] && level[used[2]] <= level[user[2]]' levels -)"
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

test_only_the_query_reads_inputs() {
	same "$(sources_with -l '\binputs_next\(' lib tools | grep -v /inputs | xargs)" lib/query/pass/pass.c
	same "$(sources_with -l '\b(scan_(open|next)|chunk_stream_next|pebt_reader_open)\(' lib tools | grep -v '^lib/\(format\|include\|query\)/')" \
		lib/capture/selftest/check.c
	is_empty "$(sources_with -l '\b(pass_(run|outline)|inputs_(open_one|again|rewind))\(' lib tools | grep -v ^lib/query/ || :)"
}

test_the_querys_struct_is_private() {
	same "$(sources_with -l '^struct pebt_query \{|"query/state\.h"' lib tools | cut -d / -f 1-2 | sort -u)" lib/query
}

# The page names the files that the query hands whole chunks to.
test_analyses_views_and_commands_take_no_chunks() {
	same "$(sources_with -l 'struct (batch|scan_item)\b|\b(batch|records)_[a-z_]+\(' lib tools | grep -v '^lib/\(format\|query\)/' | sort | xargs)" \
		"$(grep -F 'whole chunks' "$SOURCE_DIR/docs/architecture.md" | grep -oE 'lib/[a-z_/]+\.c' | sort | xargs)"
	is_empty "$(sources_with '#include "format/' lib/analysis lib/program lib/table)"
}

# Others may know an instruction set only as the page says: to record, to decode the hardware's data, to unwind, or to run faster.
test_only_the_isa_folder_knows_an_instruction_set() {
	local names='x86|i[36]86|zydis|aarch64|\bEM_[A-Z0-9_]+' code='^[^:]*:\s*(/\*|\* )'
	holds "$(sources_with -il "$names" lib/symbols/isa | wc -l) > 3"
	same "$(sources_with -i "$names" lib tools | grep -vE "$code|^lib/(symbols/(isa|unwind)|capture|decode|include)/|#ifdef __x86_64__" | cut -d : -f 1 | sort -u | xargs)" \
		"lib/import/raw.c lib/symbols/elf/elf_symbols.c tools/cli/recording.h tools/commands/bench.c"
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
	"$CC" -std=c11 -fsyntax-only -x c -I "$SOURCE_DIR/lib/include" "$SOURCE_DIR/tools/commands/mix_counts.h"
	nm --undefined-only "$BUILD_DIR"/tools/commands/*mix.o | awk '{ print $2 }' >used
	grep -qx pebt_program_code used
	# It may use lib/base/, as it does the C library.
	find "$BUILD_DIR"/lib/{format,model,symbols,query,program,analysis} -name '*.o' -exec nm --defined-only {} + |
		awk '$2 == "T" && $3 !~ /^pebt_/ { print $3 }' >private
	is_empty "$(grep -xFf private used || :)"
}

run_tests
