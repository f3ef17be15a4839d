# Prints "count mispredicts cycles" for each distinct branch in the text of
# `perf script -F pid,event,ip,brstack --show-mmap-events --show-task-events`.
#
# Processes map one file at different addresses, so user addresses become files and offsets. perf's
# own dso field will not do: with old recordings it puts some of them in the kernel.

function number(hex,    i, value) {
	for (i = 3; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

function place(pid, hex,    address, i) {
	if (length(hex) == length("0xffffffff81000000"))
		return hex
	address = number(hex)
	for (i = maps[pid]; i; i = earlier[i])
		if (address >= start[i] && address < start[i] + size[i])
			return path[i] ~ /^\/\/anon/ ? hex : sprintf("%s+%.0f", path[i], address - start[i] + offset[i])
	return hex
}

/PERF_RECORD_MMAP/ {
	split(substr($0, index($0, "PERF_RECORD_MMAP")), part, /[][ \/:()@]+/)
	start[NR] = number(part[4])
	size[NR] = number(part[5])
	offset[NR] = number(part[6])
	path[NR] = $NF
	earlier[NR] = maps[part[2]]
	maps[part[2]] = NR
}

/PERF_RECORD_FORK/ {
	split(substr($0, index($0, "PERF_RECORD_FORK")), part, /[:()]+/)
	if (part[2] != part[4])
		maps[part[2]] = maps[part[4]]
}

!/PERF_RECORD_/ {
	for (field = 4; field <= NF; field++) {
		split($field, part, "/")
		if (!(($1, part[1], part[2]) in key))
			key[$1, part[1], part[2]] = place($1, part[1]) ">" place($1, part[2])
		branch = $2 key[$1, part[1], part[2]]
		count[branch]++
		mispredicts[branch] += part[3] ~ /^M/
		cycles[branch] += part[6]
	}
}

END {
	for (branch in count)
		print count[branch], mispredicts[branch], cycles[branch]
}
