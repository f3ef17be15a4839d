# shellcheck shell=bash
# Describes perf records to make-perf-data. The layouts follow Linux's perf_event.h, and share no
# code with the importer. Variables set for a call change its defaults.

# IDENTIFIER, IP, TID, TIME, PERIOD, BRANCH_STACK
readonly USUAL_FIELDS=$((1 << 16 | 1 | 2 | 4 | 1 << 8 | 1 << 11))
readonly SAMPLE_ID_ALL=$((1 << 18)) ANY_BRANCH=8
export EXCLUDE_KERNEL=$((1 << 5)) MISPREDICTED=1 PREDICTED=2

event() {
	local size=${size:-112}
	echo attr "$size" "${id:-1}" "4:${type:-0} 4:$size 8:${config:-0} 8:${period:-1000}" \
		"8:${fields:-$USUAL_FIELDS} 8:${read_format:-0} 8:$((SAMPLE_ID_ALL | ${flags:-0}))" \
		"8:0 8:0 8:0 8:${filter:-$ANY_BRANCH} 8:${user_registers:-0} 8:0 8:${registers:-0}"
}

# trailer TIME PID
trailer() {
	echo "4:$2 4:$2 8:$1 ${cpu:+8:$cpu} 8:${id:-1}"
}

# mmap TIME PID START LENGTH OFFSET PATH
mmap() {
	local identity="8:0 8:0 8:0" misc=2
	if [[ ${build_id:-} ]]; then
		identity="4:$((${#build_id} / 2)) x:$(printf '%-40s' "$build_id" | tr ' ' 0)"
		misc=$((2 | 1 << 14))
	fi
	echo record 10 "$misc" "4:$2 4:$2 8:$3 8:$4 8:$5 $identity 4:5 4:2 s:$6" "$(trailer "$1" "$2")"
}

# kernel_mmap START LENGTH OFFSET NAME
kernel_mmap() {
	echo record 1 1 "4:0xffffffff 4:0 8:$1 8:$2 8:$3 s:$4" "$(trailer 0 0)"
}

# fork TIME PID PARENT
fork() {
	echo record 7 0 "4:$2 4:$3 4:$2 4:$3 8:$1" "$(trailer "$1" "$2")"
}

# exit_of TIME PID
exit_of() {
	echo record 4 0 "4:$2 4:1 4:$2 4:1 8:$1" "$(trailer "$1" "$2")"
}

# exec_of TIME PID NAME
exec_of() {
	echo record 3 $((1 << 13)) "4:$2 4:$2 s:$3" "$(trailer "$1" "$2")"
}

# sample TIME PID IP [FROM/TO[/FLAGS]]..., newest first
sample() {
	local entry from to flags stack=""
	for entry in "${@:4}"; do
		IFS=/ read -r from to flags <<<"$entry"
		stack+=" 8:$from 8:$to 8:${flags:-0}"
	done
	echo record 9 "${misc:-2}" "8:${id:-1} 8:$3 4:$2 4:${tid:-$2} 8:$1 ${data_address:+8:$data_address}" \
		"${cpu:+8:$cpu} 8:${period:-1000} 8:$(($# - 3)) ${hw_idx:+8:$hw_idx}$stack ${tail:-}"
}

# The event that Linux serves with BTS, and one branch of it: traced TIME PID FROM TO
branch_trace_event() {
	config=4 period=1 fields=$((1 << 16 | 1 | 2 | 4 | 8)) event
}

traced() {
	echo record 9 2 "8:1 8:$3 4:$2 4:$2 8:$1 8:$4"
}

round() {
	echo record 68 0
}

# build_id_entry PATH HEX: the header's form, which pads the id and does not give its size.
build_id_entry() {
	echo "4:0 2:${misc:-2} 2:$((36 + (${#1} + 8) / 8 * 8)) 4:0 x:$(printf '%-48s' "$2" | tr ' ' 0) s:$1"
}

# patch FILE OFFSET BYTES, the last as printf's %b takes them
patch() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
