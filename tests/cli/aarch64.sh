#!/usr/bin/env bash
# AArch64 code. Its branches are emulated: they come from QEMU's log of each instruction that ran.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"

readonly CROSS=aarch64-linux-gnu SYSROOT=/usr/aarch64-linux-gnu

# cross_compile ARGUMENT...
cross_compile() {
	needs_consumer clang $CROSS-ld
	[[ -e $(clang --target=$CROSS -print-libgcc-file-name) && -e $SYSROOT/lib/crt1.o ]] || skip "the arm64 C library is not installed"
	clang --target=$CROSS "$@"
}

# emulate [COMPILER-FLAG...]: builds ./sorted, and writes its branches to run.txt and its true counts to truth.
emulate() {
	needs_program qemu-aarch64
	cross_compile -O2 -fno-unroll-loops -gdwarf-4 -fno-pie -no-pie "$@" -o sorted "$SOURCE_DIR/tests/programs/sorted.c"
	qemu-aarch64 -cpu cortex-a72 -L $SYSROOT -singlestep -d exec,nochain -D log ./sorted >maps
	awk -v counts=truth -f "$SOURCE_DIR/tests/support/emulated_stacks.awk" maps log >run.txt
}

needs_llvm() {
	[[ $HAVE_LLVM == yes ]] || skip "this build has no LLVM"
}

# blocks_agree_with_objdump FILE [TRUE-COUNTS]
blocks_agree_with_objdump() {
	rows 'select(.object // "" | endswith("/'"${1##*/}"'")) | "\(.start) \(.end) \(.instructions) \(.count)"' blocks run.txt >blocks.txt
	holds "$(wc -l <blocks.txt) > 30"
	$CROSS-objdump -dw "$1" | awk -f "$SOURCE_DIR/tests/support/check_blocks.awk" blocks.txt - "${@:2}"
}

test_a_loop_of_ten_instructions_that_calls_two_has_their_share() {
	local turn
	cross_compile -nostdlib -static -Wl,-Ttext=0x400100,-e,work,--build-id=none -o loop -x assembler - <<-'END'
		leaf: nop; ret; .size leaf, 8
		.global work
		work: nop; bl leaf; .rept 7; nop; .endr; b.ne work; ret; .size work, 44
	END
	turn="0x400104/0x400110/P/-/-/1  0x40010c/0x400100/P/-/-/1  0x40012c/0x400108/P/-/-/1 "
	cat >run.txt <<-END
		loop 1 [000] 1.000000: PERF_RECORD_MMAP2 1/1: [0x400000(0x1000) @ 0 00:00 0 0]: r-xp $PWD/loop
		loop 1 [000] 1.001000: 1000 cycles:u: 400108 0x40012c/0x400108/P/-/-/1  $turn $turn $turn
	END
	pebt loops run.txt --binary loop | tail -n 1 | grep '83\.3.* 40 '
	same "$(rows '"\(.start)-\(.end)"' blocks run.txt --binary loop | sort | xargs)" "0x400100-0x400108 0x400108-0x400110 0x400110-0x400130"
}

test_blocks_are_objdumps_and_have_the_true_counts() {
	emulate
	exits 0 pebt blocks run.txt
	is_empty "$(grep 'not at hand' err || :)"
	blocks_agree_with_objdump $SYSROOT/lib/libc.so.6
	blocks_agree_with_objdump $SYSROOT/lib/ld-linux-aarch64.so.1
	grep '^40.... ' truth >own-truth
	same "$(blocks_agree_with_objdump sorted own-truth)" 100.00
}

test_a_loop_goes_round_as_often_as_its_source_says() {
	emulate
	same "$(rows 'select(.symbol == "fold") | "\(.entries) \(.back_edges)"' loops run.txt)" "1 199"
}

# entries_of_call CALLER CALLEE: how often the stacks have it.
entries_of_call() {
	grep -o " 0x$($CROSS-objdump "--disassemble=$1" sorted | awk -F '[ :]+' "/\tbl\t.*<$2>/ { print \$2 }")/" run.txt | wc -l
}

# names_its_stubs [COMPILER-FLAG...]
names_its_stubs() {
	emulate "$@"
	same "$(rows 'select(.offset == 0 and (.object | endswith("/sorted")) and (.symbol // "" | endswith("@plt"))) | "\(.start) \(.symbol)"' blocks run.txt | sort)" \
		"$($CROSS-objdump -d sorted | sed -nE 's/^0+([0-9a-f]+) <(.*@plt)>:$/0x\1 \2/p' |
			grep -Ff <(sed 's/^/0x/; s/ .*/ /' truth) | sort)"
	same "$(rows 'select(.caller == "main" and .callee == "rand") | .count' calls run.txt)" "$(entries_of_call main rand@plt)"
	# Its one call went through the loader, which bound it.
	same "$(rows 'select(.caller == "main" and .callee == "qsort") | .count' calls run.txt)" "$(entries_of_call main qsort@plt)"
}

run_case "calls through a PLT are named as objdump names them" names_its_stubs
run_case "so are those of a PLT with protected branches" names_its_stubs -mbranch-protection=standard -Wl,-z,force-bti,-z,pac-plt

test_a_listing_has_objdumps_instructions_and_targets() {
	needs_llvm
	emulate -mbranch-protection=standard
	same "$(rows '"\(.addr) \(.instruction)"' blocks --annotate main run.txt |
		awk '{ print $1, $2, $2 ~ /^(bl?|b\..*|[ct]bn?z|adrp)$/ ? $NF : "" }')" \
		"$($CROSS-objdump --disassemble=main --no-show-raw-insn sorted | sed -E 's/ *(<|\/\/).*//' |
			awk '$1 ~ /^[0-9a-f]+:$/ { sub(/:/, "", $1); print "0x" $1, $2, $2 ~ /^(bl?|b\..*|[ct]bn?z|adrp)$/ ? "0x" $NF : "" }')"
}

test_bolt_optimises_with_the_export() {
	needs_consumer perf2bolt llvm-bolt
	# BOLT 19 takes the head of the PLT, which binds lazily, for a mismatch.
	emulate -Wl,--emit-relocs,-z,now
	pebt export -q --to bolt --object sorted -o run.pa run.txt
	perf2bolt --pa -p run.pa -o profile.fdata sorted | grep 'mismatching.*: 0'
	same "$(awk '$2 ~ /^fold/ && $5 ~ /^stir/ { print $8 }' profile.fdata)" "$(entries_of_call fold stir)"
	llvm-bolt sorted -data profile.fdata -reorder-blocks=ext-tsp -o optimised | grep -E '[1-9][0-9]* out of .* non-empty'
	same "$(qemu-aarch64 -L $SYSROOT ./optimised | tail -n 1)" "$(tail -n 1 maps)"
}

test_llvm_profgen_makes_the_same_of_the_export_as_of_the_stacks() {
	needs_consumer llvm-profgen
	emulate
	pebt export -q --to llvm --object sorted -o run.llvm run.txt
	llvm-profgen --unsymbolized-profile=run.llvm --use-offset=0 --binary=sorted --format=text --output=ours
	pebt export -q --to perf-script -o run.script run.txt
	llvm-profgen --perfscript=run.script --binary=sorted --format=text --output=theirs
	grep '^stir:' ours
	cmp ours theirs
}

test_a_trace_keeps_the_code() {
	emulate
	pebt import -q -o run.pebt run.txt
	pebt blocks -q --format csv run.txt >before
	rm sorted
	pebt blocks -q --format csv run.pebt | cmp - before
}

run_tests
