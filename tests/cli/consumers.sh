#!/usr/bin/env bash
# Exports through the real BOLT, LLVM, AutoFDO and pprof, which take wrong addresses in silence.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

readonly SOURCE=$SOURCE_DIR/tests/programs/optimisable.c LATER_PERF2BOLT=/usr/lib/llvm-22/bin/perf2bolt

# make_target LINKER LAYOUT [FLAG...]: builds ./program, and sets `target` to the file that has the work.
make_target() {
	local flags=(-O2 -gdwarf-4 "-fuse-ld=$1" "-Wl,--emit-relocs,--build-id" "${@:3}")
	target=program
	case $2 in
	pie) clang "${flags[@]}" -fpie -pie -o program "$SOURCE" ;;
	fixed) clang "${flags[@]}" -fno-pie -no-pie -o program "$SOURCE" ;;
	shared)
		target=libwork.so
		clang "${flags[@]}" -fpic -shared -DLIBRARY -o "$target" "$SOURCE"
		clang -O2 -DDRIVER -o program "$SOURCE" -L. -lwork "-Wl,-rpath,$PWD"
		;;
	esac
}

# The function with the greatest total in a profile in LLVM's text.
top_function() {
	grep -v '^ ' "$1" | sort -t : -k 2nr | head -n 1 | cut -d : -f 1
}

# Runs the command that the last export suggested.
run_next() {
	bash -c "$(sed -n 's/^pebt: next: //p' err) ${1:-}" >next.log 2>&1 || fail "$(<next.log)"
}

through_bolt() {
	exits 0 pebt export --to bolt --object "$target" -o run.pa
	run_next
	grep -E 'traces mismatching disassembled function contents: 0( |$)' next.log
	same "$(awk '{ counts[$2] += $8 } END { for (name in counts) print counts[name], name }' profile.fdata |
		sort -nr | awk 'NR == 1 { print $2 }')" hot
	llvm-bolt "$target" -data profile.fdata -reorder-blocks=ext-tsp -o optimised >bolt.log 2>&1
	grep -E '[1-9][0-9]* out of [0-9]+ functions .* have non-empty execution profile' bolt.log
	same "$(grep -c 'invalid (possibly stale) profile' bolt.log || :)" 0
}

# After through_bolt: a later BOLT makes the same profile of either kind of record.
through_later_bolt() {
	local kind
	pebt export -q --to bolt --trace-records --object "$target" -o traces.pa
	for kind in run traces; do
		"$LATER_PERF2BOLT" --pa -p "$kind.pa" -o "$kind.fdata" "$target" | grep 'mismatching.*: 0 '
		diff <(sort profile.fdata) <(sort "$kind.fdata")
	done
}

through_llvm_and_autofdo() {
	exits 0 pebt export --to llvm --object "$target" -o run.txt
	run_next --format=text
	same "$(top_function profile.prof)" hot
	mv profile.prof direct.prof

	exits 0 pebt export --to autofdo --object "$target" -o run.afdo
	run_next
	same "$(top_function profile.prof)" hot

	pebt export -q --to perf-script -o run.script
	llvm-profgen --perfscript=run.script "--binary=$target" --format=text --output=profile.prof 2>profgen.log
	cmp profile.prof direct.prof
}

# optimises LINKER LAYOUT
optimises() {
	local expected
	needs_consumer clang-19 ld.lld perf2bolt "$LATER_PERF2BOLT" llvm-profgen create_llvm_prof
	needs_source step
	make_target "$@"
	expected=$(./program)
	# With a fixed period nothing is rounded, so the ways to a profile can agree to the last count.
	pebt record -q --source step -c 100003 --duration 0.3 ./program long >/dev/null || :
	through_bolt
	through_later_bolt
	through_llvm_and_autofdo
	mv optimised "$target"
	same "$(./program)" "$expected"
	make_target "$@" -fprofile-sample-use=direct.prof -Werror
	same "$(./program)" "$expected"
	clang -O2 -gdwarf-4 -fprofile-sample-use=direct.prof -S -emit-llvm -o - "$SOURCE" | grep branch_weights
}

for linker in bfd lld; do
	for layout in pie fixed shared; do
		run_case "a $layout program from $linker is optimised" optimises "$linker" "$layout"
	done
done

# agrees_with_peers PERF.DATA BINARY: pebt adds nothing, and leaves out no more than it says.
agrees_with_peers() {
	local base added ranges branches
	needs_consumer llvm-profgen sample_merger perf
	exits 0 pebt export "$1" --binary "$2" --to llvm -o ours
	llvm-profgen "--perfdata=$1" "--binary=$2" --skip-symbolization --use-offset=0 --output=theirs &>log
	holds "$(wc -l <theirs) > 10"
	read -r added ranges branches < <(differences "$2" 0 ours theirs)
	holds "$added == 0 && $ranges <= $(left_out ranges) && $branches <= $(left_out entries)"

	exits 0 pebt export "$1" --binary "$2" --to autofdo -o ours
	sample_merger "--profile=$1" "--binary=$2" --output_file=merged
	base=$(($(readelf -lW "$2" | awk '$1 == "LOAD" { print $3; exit }')))
	read -r added ranges branches < <(differences "$2" "$base" ours merged)
	holds "$added == 0 && $ranges <= $(left_out ranges) && $branches <= $(left_out entries)"
}

test_an_emulated_recording_gives_what_llvm_profgen_and_sample_merger_give() {
	build optimisable -gdwarf-4 -no-pie
	emulate run 101 "$PWD/optimisable" >/dev/null
	agrees_with_peers run.perf.data optimisable
}

test_a_westmere_recording_gives_what_llvm_profgen_and_sample_merger_give() {
	needs_binaries test.binary
	agrees_with_peers "$RECORDINGS/autofdo/test.lbr" "$PEBT_BINARIES/test.binary"
}

test_bolt_gets_a_full_profile_of_a_recording_that_it_cannot_read_itself() {
	local file=$RECORDINGS/autofdo/propeller_sample_1.perfdata1
	needs_consumer perf2bolt
	needs_binaries propeller_sample_1.bin
	cp "$PEBT_BINARIES/propeller_sample_1.bin" propeller_sample_1.bin.gen
	exits 0 pebt export "$file" --binary propeller_sample_1.bin.gen --to bolt -o run.pa
	perf2bolt --pa -p run.pa -o profile.fdata propeller_sample_1.bin.gen | grep 'mismatching.*: 0'
	same "$(awk '$2 == "main" && $5 == "compute_flag" { print $8 }' profile.fdata)" \
		"$(rows .count branches "$file" --top 1)"
}

test_pprof_has_the_totals_of_hot() {
	needs_consumer go
	needs_source perf
	build split -g -fno-omit-frame-pointer
	pebt record -q --source perf -e cpu-clock:u -g ./split 200
	pebt export -q --to pprof -o run.pprof
	go tool pprof -top -noinlines -unit=ns -nodefraction=0 run.pprof >top
	diff <(awk '$1 ~ /^[1-9][0-9]*ns$/ && $6 !~ /^\[/ { print $6, $1 + 0 }' OFMT=%.0f top | sort) \
		<(rows 'select(.symbol) | "\(.symbol) \(.events)"' hot | sort)
	grep "^File: split" top
	go tool pprof -top -cum run.pprof | awk '$6 == "main" { print int($5) }' | grep -E '^(9[0-9]|100)$'
}

run_tests
