#!/usr/bin/env bash
# The manual's recipes through the real GCC and rustc, which ignore a wrong profile in silence.
# A build is judged by the branches that it takes, which no load on the machine can change.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"
# shellcheck source=tests/support/docs.sh
. "$SOURCE_DIR/tests/support/docs.sh"

needs_recorder() {
	needs_zydis
	needs_libdw
	needs_source step
}

# taken_by PROGRAM [ARGUMENT]: the branches taken in its own code.
taken_by() {
	pebt record -q --exact -o counted.pebt "./$1" "${@:2}" >"$1.out"
	rows .count branches counted.pebt --object "$1" --top 0 | jq -s add
}

# Runs the commands on its input with exact counts, since samples would differ from run to run.
follow_recipe() {
	sed 's/record -b/record --exact/' | bash -e
}

# use_gcc PATH [FLAG...]: makes that the `gcc` of the recipe.
use_gcc() {
	needs_consumer "$1"
	export GCC_COMMAND="$*"
	# shellcheck disable=SC2086 # It is several words.
	gcc() { command $GCC_COMMAND "$@"; }
	export -f gcc
	cp "$SOURCE_DIR/tests/programs/biased.c" program.c
}

# gcc_gains PATH [FLAG...]
gcc_gains() {
	local trained
	needs_recorder
	use_gcc "$@"
	example docs/optimising.md GCC | follow_recipe
	trained=$(taken_by program.pgo)
	holds "4 * $trained < 3 * $(taken_by program)"
	cmp program.out program.pgo.out

	# The flag also turns passes on, so a profile of the other way shows what the counts did.
	pebt record -q --exact -o other.pebt ./program other
	pebt export -q other.pebt --to gcc -o other.afdo
	gcc -O2 -g -fauto-profile=other.afdo -o misled program.c
	holds "4 * $trained < 3 * $(taken_by misled)"
}

# gcc_has_the_true_counts PATH [FLAG...]: of the two sides of the branch, which is inlined.
gcc_has_the_true_counts() {
	needs_recorder
	use_gcc "$@"
	gcc -O2 -g -o program program.c
	pebt record -q --exact -o run.pebt ./program
	pebt export -q run.pebt --to gcc -o run.afdo
	gcc -O2 -g -fauto-profile=run.afdo -fdump-ipa-afdo-blocks-details=dump -c program.c
	# GCC 16 scales all counts alike. One turn in 64 goes right.
	same "$(awk '/^;; +basic block/ { count = $0; sub(/.*count /, "", count) }
		/right_sink.* \* 3;/ { right = count + 0 }
		/left_sink.* \* 5;/ { left = count + 0 }
		END { printf "%.0f", (left + right) / right }' dump)" 64
}

for compiler in gcc "${NEW_GCC:-gcc-16}"; do
	[[ $compiler == gcc ]] && which="the system's GCC" || which="a new GCC"
	for flags in -gdwarf-4 -gdwarf-5 -gsplit-dwarf -flto; do
		run_case "the recipe gains with $which and $flags" gcc_gains "$compiler" "$flags"
	done
	run_case "$which reads the true counts" gcc_has_the_true_counts "$compiler"
done
run_case "a new GCC reads the true counts within a constructor" gcc_has_the_true_counts "${NEW_GCC:-gcc-16}" -x c++

test_gcc_gets_no_profile_without_its_dwarf() {
	needs_recorder
	needs_consumer gcc clang
	CC=gcc build biased -o bare
	CC=clang build biased -g
	for program in bare biased; do
		pebt record -q --exact "./$program"
		exits 1 pebt export --to gcc -o run.afdo
		said "has DWARF from GCC"
		[[ ! -e run.afdo ]]
	done
	rm biased
	exits 1 pebt export --to gcc -o run.afdo
	said "give the file with --binary"
}

test_the_recipe_gains_with_rustc() {
	local trained
	needs_recorder
	needs_consumer rustc llvm-profgen
	cp "$SOURCE_DIR/tests/programs/biased.rs" program.rs
	# The manual only shows it, since its other examples need no Rust.
	sed -n '/^### rustc/,/^#/p' "$SOURCE_DIR/docs/optimising.md" | awk '/^```/ { is_fenced = !is_fenced; next } is_fenced' >recipe
	follow_recipe <recipe
	trained=$(taken_by program.pgo)
	holds "10 * $trained < 9 * $(taken_by program)"
	cmp program.out program.pgo.out

	sed 's|-- ./program$|& 1|' recipe | follow_recipe
	holds "$trained < $(taken_by program.pgo)"
}

run_tests
