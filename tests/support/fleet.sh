# shellcheck shell=bash
# Seeded, made-up recordings with something for each selection option to tell apart.

readonly LIBRARY=0x7f0000000000 KERNEL_TEXT=0xffffffff81000000 SECOND=1000000000

# varied SEED SAMPLES: three processes of ./loop, on four CPUs, with two events. It starts at 100 s,
# and takes a sample every 10 ms.
# shellcheck disable=SC2034 # perf_data.sh reads the locals.
varied() {
	local fields=$((USUAL_FIELDS | 1 << 7 | 1 << 14)) cpu=0 number pid list turns places
	local names=(alpha beta alpine)
	RANDOM=$1
	mapfile -t turns < <(four_turns | tac)
	places=("${AT[top]}" "${AT[leaf]}" "${AT[body]}" $((LIBRARY + 64)) "$KERNEL_TEXT")
	event
	id=2 config=1 event
	echo feature 3 "S:${host:-host-$1}"
	for pid in 10 11 12; do
		exec_of $((100 * SECOND)) "$pid" "${names[pid - 10]}"
		map_text $((100 * SECOND)) "$pid" 0 loop
		build_id=11b0 mmap $((100 * SECOND)) "$pid" "$LIBRARY" 4096 0 /lib/library.so
	done
	for ((number = 0; number < $2; number++)); do
		list=("${turns[@]:RANDOM % 11:RANDOM % 3 + 1}")
		list[0]=${list[0]%/*}/$((RANDOM % 300 << 4 | (RANDOM % 4 ? PREDICTED : MISPREDICTED)))
		((RANDOM % 5)) || list+=("$((LIBRARY + 32))/${AT[loop]}/$PREDICTED")
		pid=$((10 + RANDOM % 3))
		set -- "$1" "$2" $((RANDOM % 5))
		id=$((1 + RANDOM % 2)) cpu=$((RANDOM % 4)) tid=$((pid + RANDOM % 2 * 100)) misc=$(($3 == 4 ? 1 : 2)) \
		period=$((1000 + RANDOM % 3)) tail=8:$((1 + RANDOM % 400)) \
			sample $((100 * SECOND + number * SECOND / 100)) "$pid" "${places[$3]}" "${list[@]}"
	done
}

# varied_trace SEED SAMPLES: writes SEED.pebt, once ./loop is built.
varied_trace() {
	varied "$@" | make-perf-data | pebt import -q - --binary loop -o "$1.pebt"
}

# all_samples ARGUMENT...: one line for each that `dump` gives, in its order.
all_samples() {
	samples 'del(.recording) | tojson' "$@"
}
