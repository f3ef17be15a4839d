#!/usr/bin/env bash
# Which of this machine's files a trace is given.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/page.sh
. "$SOURCE_DIR/tests/support/page.sh"

# build_ledger VALUE: ./ledger, from an old file whose text says MARKER-VALUE.
build_ledger() {
	needs_zydis
	needs_libdw
	printf 'int private_ledger(void) { return %s; } /* MARKER-%s */\nint main(void) { }\n' "$1" "$1" >ledger.c
	touch -t 202001010000 ledger.c
	"$CC" -g -no-pie -Wl,--build-id -o ledger ledger.c
}

# ledger_data [HOST]: a perf.data of ./ledger, made here, on that host, or on `none`.
ledger_data() {
	local time ip
	ip=$(address_of ledger private_ledger)
	{
		event
		[[ ${1:-none} == none ]] || echo feature 3 "S:$1"
		map_text 1 10 0 ledger
		for time in {2..41}; do
			sample "$time" 10 "$ip"
		done
	} | make-perf-data ${1:+hostless}
}

# in_page ARGUMENT...: which of the program's name, code and source its report has.
in_page() {
	pebt report "$@" 2>err
	page_part report.html "${side:-new}/.*" >parts
	printf '[%s]\n' "$(sed -n '/private_ledger/{s/.*/name/p;q}' parts; sed -n '/0x1234567/{s/.*/code/p;q}' parts
		sed -n '/MARKER/{s/.*/source/p;q}' parts)" | xargs
}

test_a_recording_from_here_is_given_all_its_files() {
	build_ledger 0x1234567
	ledger_data >in.data
	pebt import -q in.data --embed none
	same "$(in_page in.data) $(in_page trace.pebt)" "[name code source] [name code source]"
}

test_a_redacted_trace_is_given_only_the_files_that_are_named() {
	local keep
	needs_libsodium
	build_ledger 0x1234567
	ledger_data >in.data
	for keep in files,directories host,files,directories; do
		pebt redact -q in.data --keep "$keep" -o safe.pebt
		same "$(in_page safe.pebt)" "[]"
		pebt embed -q safe.pebt -o embedded.pebt
		same "$(in_page embedded.pebt)" "[]"
		same "$(in_page safe.pebt --binary ledger)" "[name code]"
		same "$(in_page safe.pebt --sysroot /)" "[name code source]"
	done
	pebt merge -q safe.pebt <(build_id=00 folder=/none ledger_data) -o merged.pebt
	same "$(in_page merged.pebt)" "[]"
}

test_a_binary_gives_a_redacted_trace_its_real_names() {
	local file
	needs_libsodium
	build_ledger 1
	ledger_data | pebt import -q - -o - | pebt redact -q - -o safe.pebt
	objcopy --only-keep-debug ledger ledger.debug
	same "$(rows '.symbol[:3]' hot safe.pebt)" fn_
	for file in ledger ledger.debug; do
		same "$(rows '"\(.symbol) \(.file):\(.line)"' hot safe.pebt --binary "$file" --symbol private_ledger)" \
			"private_ledger $PWD/ledger.c:1"
	done
}

test_builds_are_compared_only_if_all_or_none_have_their_real_names() {
	needs_libsodium
	build_ledger 1
	ledger_data | pebt import -q - -o - | pebt redact -q - -o base.pebt
	mv ledger base
	build_ledger 2
	ledger_data | pebt import -q - -o - | pebt redact -q - -o new.pebt
	exits 1 pebt diff base.pebt new.pebt --binary ledger
	said "only some builds"
	pebt diff base.pebt new.pebt --binary ledger --binary base --format json >out 2>err || :
	same "$(jq -r '[.compared[] | select(.object).function] | unique[]' out)" private_ledger
	same "$(grep -c "matches no" err || :)" 0
}

test_a_foreign_recording_is_given_only_the_files_that_are_named() {
	local input
	build_ledger 0x1234567
	ledger_data elsewhere >in.data
	ledger_data none | pebt import -q - --embed none -o hostless.pebt
	for input in in.data hostless.pebt; do
		same "$(in_page "$input")" "[]"
		said "files are not used: the recording"
		same "$(in_page "$input" --binary ledger)" "[name code]"
		said "no source is shown"
		same "$(in_page "$input" --sysroot /)" "[name code source]"
	done
}

test_the_files_that_a_foreign_recording_goes_without_get_one_note() {
	build_ledger 1
	mv ledger other
	build_ledger 2
	{
		event
		echo feature 3 S:elsewhere
		map_text 1 10 0 ledger
		map_text 1 11 0 other
		sample 2 10 "$(address_of ledger main)"
		sample 3 11 "$(address_of other main)"
	} | make-perf-data >in.data
	exits 0 pebt hot in.data
	same "$(grep -c "are not used" err)" 1
}

test_an_import_with_no_host_is_given_proven_binaries_but_no_source() {
	build_ledger 0x1234567
	ledger_data none >in.data
	same "$(in_page in.data)" "[name code]"
	pebt import -q in.data
	same "$(in_page trace.pebt)" "[name code]"
	build_id='' ledger_data none >unproven.data
	same "$(in_page unproven.data)" "[]"
}

test_a_path_cannot_climb_out_of_the_sysroot() {
	build_ledger 0x1234567
	mkdir root
	folder=/.. ledger_data elsewhere >in.data
	same "$(in_page in.data --sysroot root)" "[]"
	"$CC" -g -no-pie -Wl,--build-id "-fdebug-prefix-map=$PWD=/.." -o ledger ledger.c
	ledger_data elsewhere >in.data
	same "$(in_page in.data --sysroot root --binary ledger)" "[name code]"
}

test_a_base_never_quotes_the_new_builds_source() {
	local root
	build_ledger 0x1234567
	ledger_data | pebt import -q - -o base.pebt
	build_ledger 0x12345678
	ledger_data | pebt import -q - -o new.pebt
	for root in "" --sysroot=/; do
		same "$(in_page new.pebt --base base.pebt $root)" "[name code source]"
		same "$(side=base in_page new.pebt --base base.pebt $root)" "[name code]"
		said "shown only for the new one"
	done
}

test_a_binary_that_matches_nothing_is_noted_once() {
	local command
	build_ledger 1
	mv ledger other
	build_ledger 2
	ledger_data | pebt import -q -
	for command in hot info summary report "embed -o embedded.pebt" "export --to folded"; do
		# shellcheck disable=SC2086 # It may be several words.
		exits 0 pebt $command trace.pebt --binary ledger --binary other
		same "$command $(grep -o -- '--binary .* matches no' err)" "$command --binary other matches no"
	done
}

# ledger_from ARGUMENT...: the function and the line of the samples.
ledger_from() {
	rows '"\(.symbol):\(.line)"' hot "$@"
}

test_a_folder_of_binaries_is_searched_by_build_id() {
	local id store
	build_ledger 1
	ledger_data elsewhere >in.data
	id=$(build_id_of ledger)
	mkdir -p tree/a/b tree/other empty
	objcopy --only-keep-debug ledger tree/a/b/renamed.dbg
	strip -o tree/a/renamed ledger
	build_ledger 2
	mv ledger tree/other
	ln -s .. tree/a/circle
	mkfifo tree/pipe
	same "$(ledger_from in.data --binary tree)" private_ledger:1
	exits 0 pebt hot in.data --binary tree/other --binary empty --binary tree/a/
	same "$(grep -o 'binary .* matches no' err | xargs)" "binary tree/other matches no binary empty matches no"

	store=root/usr/lib/debug/.build-id
	mkdir -p "$store/${id:0:2}"
	ln -s "$PWD/tree/a/b/renamed.dbg" "$store/${id:0:2}/${id:2}.debug"
	for store in "$store" "${store%/*}" root; do
		same "$(ledger_from in.data --binary "$store")" private_ledger:1
	done
}

test_a_folder_gives_a_file_with_no_build_id_only_by_evidence() {
	build_ledger 1
	objcopy --remove-section .note.gnu.build-id ledger
	ledger_data elsewhere >in.data
	mkdir -p tree/a tree/b
	mv ledger tree/a
	same "$(ledger_from in.data --binary tree)" private_ledger:1
	pebt import -q in.data --binary tree --embed symbols
	cp tree/a/ledger tree/b
	same "$(ledger_from in.data --binary tree)" null:null

	mv tree/a/ledger tree/a/renamed
	echo changed >>tree/b/ledger
	exits 0 pebt embed trace.pebt --binary tree -o more.pebt
	said "code of 1 function"
	exits 0 pebt embed trace.pebt --binary tree/b -o more.pebt
	said "not the file that the trace was made with"
}

test_what_is_made_with_a_folder_is_private_and_replaces_none_of_it() {
	umask 022
	build_ledger 1
	ledger_data >in.data
	mkdir tree
	cp ledger tree
	touch tree/data
	pebt report -q in.data --binary ledger -o open.html
	pebt report -q in.data --binary tree -o tree/closed.html
	same "$(stat -c %a open.html tree/closed.html | xargs)" "644 600"
	exits 1 pebt import in.data --binary tree -o tree/ledger
	said "would replace the input"
	cmp ledger tree/ledger
}

run_tests
