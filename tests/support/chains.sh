# shellcheck shell=bash
# Made-up samples with call chains, for make-perf-data.

chain_event() {
	fields=$((1 << 16 | 1 | 2 | 4 | 1 << 5 | 1 << 8)) event
}

# chained TIME PERIOD IP [RETURN-ADDRESS...], in process 10
chained() {
	local addresses=("${@:3}")
	echo record 9 2 "8:${id:-1} 8:$3 4:10 4:${tid:-10} 8:$1 8:$2 8:$(($# - 1)) 8:0xfffffffffffffe00" "${addresses[@]/#/8:}"
}

# sample_every_inlined_instruction: ./program, and in.data with a sample at each line of ./addresses.
sample_every_inlined_instruction() {
	local -a addresses
	needs_libdw
	needs_demangler
	needs_consumer g++ llvm-addr2line
	g++ -O2 -g -no-pie -Wl,--build-id -o program "$SOURCE_DIR/tests/programs/inlined.cc"
	objdump -d --no-show-raw-insn --disassemble="$(nm program | grep -o '_Z5tally[^.]*$')" program |
		sed -nE '/nop|xchg/d; s/^ +([0-9a-f]+):.*/0x\1/p' >addresses
	mapfile -t addresses <addresses
	record_in program "${addresses[@]}"
}

# For each of those addresses, its frames from the innermost, as "ADDRESS DEPTH FILE:LINE FUNCTION".
true_frames() {
	llvm-addr2line -aifs -e program <addresses | c++filt --no-verbose | awk '
		/^0x/ { address = $1; depth = 0; next }
		{ name = $0; getline; print address, depth++, $1, name }'
}
