# shellcheck shell=bash
# Made-up recordings of tests/programs/loop.c, whose branches are all known.

declare -A AT

# build_loop [FLAG...]: builds ./loop, and sets AT to the addresses of its labels.
# shellcheck disable=SC2120 # The flags are optional.
build_loop() {
	local address name
	needs_zydis
	build loop -g -no-pie -Wl,--build-id "$@"
	while read -r address _ name; do
		AT[$name]=$(printf 0x%x "0x$address")
	done < <(nm --defined-only loop)
}

# entries FROM/TO[/FLAGS]..., with labels for addresses
entries() {
	local entry from to flags
	for entry; do
		IFS=/ read -r from to flags <<<"$entry"
		echo "${AT[$from]:-$from}/${AT[$to]:-$to}/${flags:-0}"
	done
}

# The 11 branches of four turns, oldest first.
four_turns() {
	entries skip/skipped back/top call/leaf return/after back/top call/leaf return/after back/top \
		call/leaf return/after back/top
}

loop_header() {
	event
	map_text 1 10 0 loop
}

# stack ENTRY...: a sample with these entries, newest first, and its IP at `ip` or the loop's top.
stack() {
	local -a list
	mapfile -t list < <(entries "$@")
	sample 2 10 "${ip:-${AT[top]}}" "${list[@]}"
}

# every_phase DEPTH: one sample for each place in the four turns.
every_phase() {
	local phase age turns list
	mapfile -t turns < <(four_turns)
	for ((phase = 0; phase < 11; phase++)); do
		list=()
		for ((age = 0; age < $1; age++)); do
			list+=("${turns[(phase + 55 - age) % 11]}")
		done
		sample 2 10 "${AT[top]}" "${list[@]}"
	done
}

# Replaces addresses in its input with labels.
labelled() {
	local name script=""
	for name in loop top skip body call after skipped back 'done' never leaf return; do
		script+="s/\\b${AT[$name]}\\b/$name/g;"
	done
	sed "$script"
}
