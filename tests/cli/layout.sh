#!/usr/bin/env bash
# The rules of docs/architecture.md.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# The folders, from the top down.
layers() {
	# shellcheck disable=SC2016 # These are Markdown's backquotes.
	sed -nE 's/^\| `(lib\/([a-z]+)|(tools))\/` .*/\2\3/p' "$SOURCE_DIR/docs/architecture.md"
}

test_no_folder_includes_one_above_it() {
	local layer above=tools
	same "$(layers | sed 1d | sort | xargs)" "$(find "$SOURCE_DIR"/lib/* -prune -type d ! -name include -printf '%f\n' | sort | xargs)"
	for layer in $(layers | sed 1d); do
		same "$(grep -rE --include '*.[ch]' "#include \"(\.\./)*($above)/" "$SOURCE_DIR/lib/$layer" || :)" ""
		above+="|$layer"
	done
}

test_the_module_and_the_reference_decoder_use_nothing_of_the_library() {
	same "$(grep -rE --include '*.[ch]' '#include ("[^"]*/|<pebt/)' "$SOURCE_DIR"/{kmod,format-spec} || :)" ""
}

test_only_capture_names_linuxs_headers() {
	same "$(grep -rlE --include '*.[ch]' '#include <(linux|asm)/' "$SOURCE_DIR"/{lib,tools} | grep -v /lib/capture/ || :)" ""
}

test_every_function_is_used() {
	local objects=("$BUILD_DIR"/lib/*.a "$BUILD_DIR"/lib/.libs/*.a "$BUILD_DIR"/tools/*.a)
	nm --defined-only "${objects[@]}" | awk '$2 == "T" && $3 !~ /^pebt_/ { print $3 }' | sort -u >defined
	holds "$(wc -l <defined) > 500"
	# Its declaration and its definition are two of the times that it is named.
	same "$(find "$SOURCE_DIR"/{lib,tools} -name '*.[ch]' -exec cat {} + | grep -owFf defined | sort | uniq -c | awk '$1 < 3 { print $2 }' | xargs)" ""
}

run_tests
