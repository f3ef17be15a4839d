#!/usr/bin/env bash
# Call chains of running programs that have no frame pointers.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/consumers.sh
. "$SOURCE_DIR/tests/support/consumers.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"

prepare() {
	needs_source perf
	needs_x86_64
	needs_libdw
	build callers -O2 -pthread -fomit-frame-pointer "$@"
}

record() {
	pebt record --source perf -e cpu-clock:u -g "$@"
}

# Without --user-callchains, newer kernels ask for privilege.
record_with_perf() {
	needs_program perf
	perf record -q -N -e cpu-clock:u -F 1000 --call-graph dwarf --user-callchains "$@"
}

# all_stacks_of FUNCTION PATTERN [TRACE]
all_stacks_of() {
	pebt export -q --to folded --no-inline "${@:3}" | sed -n "s/\(;$1\) [0-9]*$/\1/p" >stacks
	[[ -s stacks ]] || fail "no sample is in $1"
	is_empty "$(grep -vE "$2" stacks || :)"
}

# has_chain WAY PATTERN [FLAG...]
has_chain() {
	prepare "${@:3}"
	record ./callers "$1"
	rm callers
	all_stacks_of spin "$2"
}

run_case "a chain reaches the start" has_chain plain '^_start;.*;main;middle;spin$'
run_case "a static program's chain reaches the start" has_chain plain '^_start;.*;main;middle;spin$' -static
run_case "code with no table is read" has_chain library '^_start;.*;main;.*;compare;spin$' -fno-asynchronous-unwind-tables
run_case "a thread's chain is whole" has_chain thread '^[^;]*(clone|libc).*;in_thread;middle;spin$'
run_case "a chain passes through a library" has_chain library ';main;.*;compare;spin$'
run_case "a chain passes through a signal" has_chain signal ';main;interrupted;.*raise;.*;handler;spin$'
run_case "a caller that ends in its call is named" has_chain exit ';main;never_returns;spin_and_exit;spin$'
run_case "frame pointers lead past the copy of the stack" has_chain deep ';main;(descend;){41}spin$' -fno-omit-frame-pointer

# A function that never returns cannot be unwound by reading its code, so only a table gives this chain.
# has_table FLAGS COMMAND...: the command moves the table.
has_table() {
	# shellcheck disable=SC2086 # There may be several flags.
	prepare $1
	"${@:2}"
	record ./callers exit
	all_stacks_of spin '^_start;.*;main;never_returns;spin_and_exit;spin$'
}

split_debug_file() {
	objcopy --only-keep-debug "$@" callers callers.debug
	objcopy --strip-debug --add-gnu-debuglink=callers.debug callers
}

add_mini_debuginfo() {
	needs_program xz
	[[ $HAVE_LIBLZMA == yes ]] || skip "this build has no liblzma"
	objcopy --only-keep-debug callers mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz callers
}

keep_only_sframe() {
	"$CC" -c -Wa,--gsframe -x c /dev/null 2>err || skip "this assembler writes no SFrame"
	prepare -Wa,--gsframe
	objcopy --rename-section .eh_frame=.old --rename-section .eh_frame_hdr=.old_hdr callers
	# libdw would find the table by its program header too.
	objcopy --update-section .old_hdr=<(:) callers
}

readonly DEBUG_FRAME='-g -fno-asynchronous-unwind-tables'
run_case "a table in .debug_frame serves" has_table "$DEBUG_FRAME" :
run_case "a table in .zdebug_frame serves" has_table "$DEBUG_FRAME" objcopy --compress-debug-sections=zlib-gnu callers
run_case "a table in a debug file serves" has_table "$DEBUG_FRAME" split_debug_file --compress-debug-sections
run_case "a table in MiniDebugInfo serves" has_table "$DEBUG_FRAME" add_mini_debuginfo
run_case "a table in .sframe serves" has_table -g keep_only_sframe

test_with_no_table_a_chain_stops_and_names_the_file() {
	prepare -fno-asynchronous-unwind-tables
	exits 0 record ./callers exit
	said "in $PWD/callers: the code there has no unwind table"
	is_empty "$(grep -e --stack-size err || :)"
	all_stacks_of spin '^\[truncated\];spin_and_exit;spin$'
}

# has_odd_chain WAY LEAF PATTERN FLAG [NOTE]
has_odd_chain() {
	prepare
	build no_table -O2 "$4"
	exits 0 record ./no_table "$1"
	[[ -z ${5:-} ]] || said "$5"
	all_stacks_of "$2" "$3"
}

for flag in -fomit-frame-pointer -fno-omit-frame-pointer; do
	for leaf in keeps_rbp zeroes_rbp aligns_stack; do
		run_case "assembly that ${leaf//_/ } has its callers, with $flag" \
			has_odd_chain $leaf $leaf "^_start;.*;main;middle;$leaf\$" $flag
	done
done
run_case "generated code has its callers by its frame pointer" \
	has_odd_chain generated_frame '\[[^;]*' '^_start;.*;main;middle;[^;]*$' -fno-omit-frame-pointer
run_case "generated code with no frame is marked as a guess" \
	has_odd_chain generated_leaf '\[[^;]*' ';main;\[guessed\];[^;]*$' -fno-omit-frame-pointer "may skip a caller in generated code"
run_case "generated code that spoils the frame pointer is no root" \
	has_odd_chain generated_scratch '\[[^;]*' '^\[truncated\];[^;]*$' -fno-omit-frame-pointer "stop in generated code"

test_a_guess_stays_marked() {
	local chain=';main;\[guessed\];jumps_back$'
	has_odd_chain jumps_back jumps_back "$chain" -fno-omit-frame-pointer "may skip a caller in $PWD/no_table"
	exits 0 pebt calls jumps_back
	said "found by a guess"
	pebt redact -q --keep symbols -o redacted.pebt
	all_stacks_of jumps_back "$chain" redacted.pebt
	pebt export -q --to perf-data -o exported.data
	all_stacks_of jumps_back "$chain" exported.data
	pebt export -q --to perf-script --fields all -o exported.txt
	all_stacks_of jumps_back "$chain" exported.txt --binary no_table
}

test_a_32_bit_program_has_its_chains() {
	prepare
	build bare32 -m32 -O2 -fomit-frame-pointer -fasynchronous-unwind-tables -nostdlib -static 2>err || skip "the compiler makes no 32-bit code"
	./bare32 || skip "this kernel runs no 32-bit code"
	record ./bare32
	all_stacks_of spin '^_start;middle;spin$'
}

test_a_chain_that_is_cut_short_says_so() {
	prepare
	exits 0 record ./callers deep
	said "a larger --stack-size helps"
	all_stacks_of spin '^\[truncated\];(descend;)+spin$'
	exits 0 pebt hot --children
	said "call chains were cut short"
	record --stack-size 60000 ./callers deep
	all_stacks_of spin '^_start;.*;main;(descend;){41}spin$'
}

test_no_stack_or_register_is_stored() {
	prepare
	record --embed none ./callers
	same "$(samples '.user_registers // .registers' | sort -u)" null
	holds "$(wc -c <trace.pebt) < 4000"
}

test_a_caller_is_carried_with_the_line_of_its_call_and_no_code() {
	local main spin
	prepare -g -no-pie
	main=$(address_of callers main) spin=$(address_of callers spin)
	record ./callers
	rm callers
	same "$(rows .line calls spin | head -n 1)" "$(awk '/void middle/ { print NR + 2 }' "$SOURCE_DIR/tests/programs/callers.c")"
	reference-decoder trace.pebt >listing
	grep -q "^code ${spin#0x} " listing
	grep -q "^symbol ${main#0x} " listing
	# On rare occasions `main` is sampled itself.
	[[ $(rows .symbol hot) == *main* ]] || is_empty "$(grep "^code ${main#0x} " listing || :)"
}

test_an_import_unwinds_as_perf_does() {
	prepare
	record_with_perf ./callers library
	pebt import -q perf.data
	perf script --no-inline -F ip,sym | awk '
		NF { frames[++count] = $2; next }
		count && frames[1] == "spin" { for (i = 1; i <= count && frames[i] != "main"; i++); print i }
		{ count = 0 }' | uniq -c | xargs >perfs
	rm callers
	all_stacks_of spin ';main;.*;compare;spin$'
	same "$(rows 'select(.symbol == "spin").samples' hot) $(sed 's/.*;main;/main;/' stacks | awk -F ';' '{ print NF }' | uniq)" "$(<perfs)"
}

test_an_import_without_the_program_says_where_chains_stop() {
	prepare
	record_with_perf ./callers
	rm callers
	exits 0 pebt import perf.data
	said "call chains stop in $PWD/callers"
	all_stacks_of '\[callers\]' '^\[truncated\];\[callers\]$'
}

test_an_import_unwinds_by_a_debug_file_alone() {
	prepare -g -fno-asynchronous-unwind-tables -Wl,--build-id
	record_with_perf ./callers
	objcopy --only-keep-debug callers kept.debug
	rm callers
	pebt import -q perf.data --binary kept.debug
	all_stacks_of spin ';main;middle;spin$'
}

test_stripped_go_has_its_chains_and_lines() {
	local source=$SOURCE_DIR/tests/programs/spin.go
	prepare
	needs_consumer go
	GOCACHE=$BUILD_DIR/go-cache go build -ldflags='-s -w' -o spin "$source"
	record ./spin
	rm spin
	all_stacks_of main.spin '^runtime.goexit;(main.main.[a-z0-9]+;)?main.middle;main.spin$'
	same "$(rows .line calls main.spin | head -n 1)" "$(grep -n 'spin(2)' "$source" | cut -d : -f 1)"
}

# has_cgo_chains FLAG...: the C linker puts other code before Go's, and may move Go's table.
has_cgo_chains() {
	prepare
	needs_consumer "${NEW_GO:-go}"
	GOCACHE=$BUILD_DIR/go-cache CGO_ENABLED=1 "${NEW_GO:-go}" build "$@" -o cgo "$SOURCE_DIR/tests/programs/cgo.go"
	record ./cgo
	all_stacks_of main.spin '^runtime.goexit;runtime.main;main.main;main.middle;main.spin$'
}

run_case "stripped Go with C in it has its names and chains" has_cgo_chains -ldflags='-s -w'
run_case "so has position-independent Go" has_cgo_chains -ldflags='-s -w' -buildmode=pie

# chains_at_rest MASK FIRST COUNT: of ./threads, given only COUNT registers from FIRST on.
chains_at_rest() {
	local range rights offset path tid stack values
	{
		fields=$((1 << 16 | 1 | 2 | 4 | 1 << 5 | 3 << 12)) user_registers=$1 event
		echo feature 6 S:x86_64
		while read -r range rights offset _ _ path; do
			[[ $rights != *x* ]] ||
				mmap 1 10 "0x${range%-*}" $((0x${range#*-} - 0x${range%-*})) "0x$offset" "${path:-//anon}"
		done <maps
		while read -r tid stack values; do
			read -ra values <<<"$values"
			values=("${values[@]:$2:$3}")
			echo record 9 2 "8:1 8:${values[8 - $2]} 4:10 4:$tid 8:2 8:0 8:2 ${values[*]/#/8:} 8:$((${#stack} / 2)) x:$stack 8:$((${#stack} / 2))"
		done <threads
	} | make-perf-data >in.data
	pebt export -q --to folded --no-inline in.data
}

# unwinds_at_rest COMMAND...: SP and IP give the chains that all registers do. They are left in ./chains.
unwinds_at_rest() {
	needs_zydis
	needs_libdw
	build stacks_at_rest
	./stacks_at_rest "$@" >threads
	[[ -s threads ]] || skip "this user may not trace a child"
	chains_at_rest 0xff01ff 0 17 >whole
	chains_at_rest 0x180 7 2 >chains
	same "$(sed 's/\[guessed\];//g' chains | sort)" "$(sed 's/\[guessed\];//g' whole | sort)"
}

c_unwinds_at_rest() {
	build sleepers -pthread -Wl,-z,now "$@"
	unwinds_at_rest ./sleepers
	same "$(grep -cE ';run;(locks|naps|reads|calls_aligned;aligns|calls_directly;allocates);' chains)" 5
	is_empty "$(grep truncated chains || :)"
	is_empty "$(grep guessed chains | grep -v ';run;\[guessed\];allocates_unseen;' || :)"
	grep -q guessed chains
}

run_case "unoptimised C at rest needs only SP and IP" c_unwinds_at_rest -O0
run_case "C with frame pointers at rest needs only SP and IP" c_unwinds_at_rest -O2 -fno-omit-frame-pointer

test_go_at_rest_needs_only_sp_and_ip() {
	needs_consumer go
	GOCACHE=$BUILD_DIR/go-cache go build -o sleeper "$SOURCE_DIR/tests/programs/sleeper.go"
	unwinds_at_rest ./sleeper
	grep -q '^runtime.goexit[^;]*;runtime.main;main.main;main.waits;' chains
}

test_node_at_rest_needs_only_sp_and_ip() {
	needs_consumer node
	unwinds_at_rest node -e 'fs.writeSync(1, "ready"); fs.readSync(0, Buffer.alloc(1))'
	grep -q '^_start;.*;[^;]*read[^;]*$' chains
}

test_java_at_rest_needs_only_sp_and_ip() {
	needs_consumer java javac
	javac -J-XX:TieredStopAtLevel=1 -d . "$SOURCE_DIR/tests/programs/Hailstones.java"
	unwinds_at_rest java -XX:+PreserveFramePointer -XX:-UsePerfData Hailstones waits
	grep -qE '^[^;]*(clone|libc).*;(\[anon\];){3}.*read [0-9]+$' chains
}

run_tests
