# shellcheck shell=bash
# Builds programs for tests to record or to name, and asks binutils about them.

# build NAME [FLAG...]: from tests/programs/NAME.c, into ./NAME unless -o says otherwise.
build() {
	"$CC" -D_GNU_SOURCE -O1 -o "$1" "$SOURCE_DIR/tests/programs/$1.c" "${@:2}"
}

needs_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "this is not an x86-64 machine"
}

# address_of FILE SYMBOL
address_of() {
	nm "$1" | awk -v name="$2" '$3 == name { sub(/^0+/, "", $1); print "0x" $1 }'
}

build_id_of() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# map_text TIME PID BASE FILE [PATH]: the mapping that a loader makes of the executable segment.
map_text() {
	local offset address size
	read -r offset address size < <(readelf -lW "$4" | awk '$1 == "LOAD" && / R E / { print $2, $3, $6 }')
	build_id=${build_id-$(build_id_of "$4")} mmap "$1" "$2" $(($3 + (address & ~4095))) \
		$(((address % 4096 + size + 4095) & ~4095)) $((offset & ~4095)) "${5:-${folder:-$PWD}/$4}"
}

# record_in FILE ADDRESS...: makes in.data, with a sample at each link address.
record_in() {
	local ip
	{
		event
		map_text 1 10 0 "$1"
		for ip in "${@:2}"; do
			sample 2 10 "$ip"
		done
	} | make-perf-data >in.data
}

needs_demangler() {
	[[ $HAVE_DEMANGLER == yes ]] || skip "this build has no demangler"
}

needs_zydis() {
	needs_x86_64
	[[ $HAVE_ZYDIS == yes ]] || skip "this build has no Zydis"
}

needs_binaries() {
	needs_recordings
	needs_zydis
	[[ -f ${PEBT_BINARIES:-}/$1 ]] || skip "$1 is not here (set PEBT_BINARIES; INDEX.tsv says where it comes from)"
}

# emulate NAME PERIOD PROGRAM [ARGUMENT...]: writes NAME.perf.data and NAME.truth.tsv.
emulate() {
	local emulator=$RECORDINGS/../tools/emulate-lbr/emulate-lbr
	needs_zydis
	needs_program qemu-x86_64
	[[ -x $emulator ]] || skip "the emulator is not beside the public recordings"
	"$emulator" "$@"
}

needs_libdw() {
	[[ $HAVE_LIBDW == yes ]] || skip "this build has no libdw"
}

# agrees_with_objdump FILE TRACE: about the blocks in the object of that file name.
agrees_with_objdump() {
	rows 'select(.object // "" | endswith("/'"${1##*/}"'")) | "\(.start) \(.end) \(.instructions) \(.count)"' blocks "$2" >blocks.txt
	[[ -s blocks.txt ]] || fail "$2 has no blocks in $1"
	objdump -dw "$1" | awk -f "$SOURCE_DIR/tests/support/check_blocks.awk" blocks.txt -
}

build_example() {
	"$CC" -O1 -g -Wl,--build-id -o example "$SOURCE_DIR/testdata/programs/example.c"
}

# ./1.so and ./2.so, which differ only in what their function gives.
build_numbered_libraries() {
	local number
	for number in 1 2; do
		"$CC" -O1 -shared -fPIC -o "$number.so" -x c - <<<"int number(void) { return $number; }"
	done
}
