# shellcheck shell=bash
for ((start = 1; start <= $1; start++)); do
	path=()
	for ((n = start; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)); do
		path+=("$n")
	done
	echo "$start ${#path[@]}"
done
