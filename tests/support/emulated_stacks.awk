# Makes perf script's text from QEMU's log of an AArch64 program: awk -f emulated_stacks.awk MAPS LOG
#
# MAPS is the program's /proc/self/maps, and LOG comes from -singlestep -d exec,nochain. Nothing is
# decoded: a branch is a step to any instruction but the next. Each stack starts with the last entry
# of the one before, so that every range is seen once. With -v counts=FILE, it also writes the true
# "address count" of each instruction from the first branch to the last.

function number(hex,    i, value) {
	for (i = 1; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

function put_sample() {
	printf "emulated 1 [000] %.6f: 1 emulated:u: %s %s\n", 1 + ++samples / 1e6, ip, stack
}

NR == FNR {
	if ($2 ~ /x/ && $6 ~ /^\// && split($1, ends, "-"))
		printf "emulated 1 [000] 1.000000: PERF_RECORD_MMAP2 1/1: [0x%s(0x%x) @ 0x%s 00:00 0 0]: r-xp %s\n",
			ends[1], number(ends[2]) - number(ends[1]), $3, $6
	next
}

$1 == "Trace" {
	split($4, fields, "/")
	here = fields[2]
	sub(/^0+/, "", here)
	if (!(here in value))
		value[here] = number(here)
	if (last != "" && value[here] != value[last] + 4) {
		while (pending)
			executions[range[pending--]]++
		ip = here
		entry = "0x" last "/0x" here "/-/-/-/0 "
		stack = entry " " stack
		if (++depth == 32) {
			put_sample()
			stack = entry
			depth = 1
		}
	}
	if (depth)
		range[++pending] = here
	last = here
}

END {
	if (depth > 1)
		put_sample()
	if (counts)
		for (here in executions)
			print here, executions[here] > counts
}
