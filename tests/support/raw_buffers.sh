# shellcheck shell=bash
# Raw buffers. Their bytes are laid out here by offset, from the hardware's documented layouts.

readonly TOP=$((1 << 63))

# bytes SIZE [OFFSET[:WIDTH]=VALUE]...: zeros, but for little-endian values of 8 bytes or WIDTH.
bytes() {
	local -a all
	local item place i text=""
	for item in "${@:2}"; do
		place=${item%=*}
		[[ $place == *:* ]] || place+=:8
		for ((i = 0; i < ${place#*:}; i++)); do
			all[${place%:*} + i]=$(((${item#*=}) >> 8 * i & 255))
		done
	done
	for ((i = 0; i < $1; i++)); do
		printf -v text '%s\\x%02x' "$text" "${all[i]:-0}"
	done
	printf %b "$text"
}

# fixed SIZE [OFFSET=VALUE]...: each register but the first two holds its own offset.
fixed() {
	local offset registers=()
	for ((offset = 0x10; offset < 0x90; offset += 8)); do
		registers+=("$offset=$offset")
	done
	bytes "$1" 0=0x246 8=0x401008 "${registers[@]}" "${@:2}"
}

every_group() {
	local offset values=()
	for ((offset = 80; offset < 464; offset += 8)); do
		values+=("$offset=$offset")
	done
	bytes 1232 0=$((1232 << 48 | 9 << 32 | 0x1f00000f)) 8=0x401004 16=1 24=99 32=0x7000 40=1 48=$((40 << 32 | 55)) \
		64=0x202 72=0x401008 "${values[@]}" 464=0x10 472=0x20 480="$1" 488=0x30 496=0x40 504="$2"
}

# perfmon2 COUNT ENTRY-SIZE
perfmon2() {
	bytes 128 8="$1" 32:4=0x10000 36:4="$2"
}

libkperf() {
	bytes 808 0:2=808 2:1=3 3:1="${1:-2}" 8=0x401004 16=99 24=11 32=10 40=0x10 48=0x30 296=0x20 304=0x40 \
		552=$((TOP | 0x14 << 56 | 7)) 560=$((0x10 << 56 | 3))
}
