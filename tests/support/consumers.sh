# shellcheck shell=bash
# Finds the tools that read pebt's exports and pages, and compares their texts with pebt's.

PATH=/usr/lib/llvm-19/bin:$PATH

# needs_consumer PROGRAM...
needs_consumer() {
	local program
	for program; do
		needs_program "$program"
	done
}

# differences BINARY BASE OURS THEIRS: of two texts of counted sections, whose addresses count from BASE.
# It gives what only ours has outside the PLT, which llvm-profgen takes for no code; then the ranges
# and the branches that only theirs has.
differences() {
	readelf -SW "$1" | sed 's/.*\] //' | awk -v base="$2" '
		function hex(text,    i, value) {
			for (i = 1; i <= length(text); i++)
				value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
			return value
		}
		function in_plt(address,    start) {
			for (start in plt)
				if (address + base >= start + 0 && address + base < plt[start])
					return 1
		}
		FILENAME == "-" {
			if ($1 ~ /^\.(plt|init|fini)/)
				plt[hex($3)] = hex($3) + hex($5)
			next
		}
		split($1, parts, ":") == 2 { counts[parts[1]] += FILENAME == ARGV[2] ? parts[2] : -parts[2] }
		END {
			for (key in counts) {
				ends = split(key, parts, "->?")
				if (in_plt(hex(parts[1])) || in_plt(hex(parts[ends])) || parts[1] == "1")
					continue
				if (counts[key] > 0)
					added += counts[key]
				else if (key ~ /-[^>]/)
					ranges -= counts[key]
				else
					branches -= counts[key]
			}
			print added + 0, ranges + 0, branches + 0
		}' - "$3" "$4"
}

# left_out WHAT: how many ranges or entries the notes in the file err say were left out.
left_out() {
	awk -v what="$1" '/left out/ && /ranges/ == (what == "ranges") { sum += $4 } END { print sum + 0 }' err
}
