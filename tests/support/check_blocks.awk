# Checks blocks against objdump: awk -f check_blocks.awk BLOCKS DISASSEMBLY [TRUE-COUNTS]
#
# BLOCKS has lines of "start end instructions count", and DISASSEMBLY comes from `objdump -dw`.
# Each block must start and end with an instruction, have as many as it says, and branch only at its
# end. With TRUE-COUNTS, lines of "address count", it prints the overlap with them in percent.

function number(hex,    i, value) {
	sub(/^ *(0x)?/, "", hex)
	for (i = 1; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

function complain(what) {
	if (++complaints <= 10)
		printf "the block at 0x%x %s\n", block, what > "/dev/stderr"
	left = 0
}

FNR == 1 { file++ }

file == 1 {
	block = number($1)
	end[block] = number($2)
	instructions[block] = $3
	count[block] = $4
	unmet++
}

file == 2 && /file format/ {
	branch = /aarch64/ ? "^(b|bc?\\..*|[ct]bn?z|bl|(br|blr|ret)(a[ab]z?)?)$" \
			   : "^((bnd|notrack|repz?|data16|addr32|rex\\.W|[cd]s) +)*(j[a-z]+|call|ret|loop)"
}

file == 2 && split($0, part, "\t") >= 3 && sub(/:$/, "", part[1]) {
	address = number(part[1])
	if (address in end) {
		if (left)
			complain("overlaps the next")
		block = address
		left = instructions[block]
		unmet--
	}
	if (!left)
		next
	seen[address] = count[block]
	seen_total += count[block]
	if (--left && part[3] ~ branch)
		complain("has a branch inside")
	else if (!left && address + gsub(/[0-9a-f][0-9a-f]/, "", part[2]) != end[block])
		complain("does not end with its last instruction")
}

file == 3 {
	truth[number($1)] = $2
	true_total += $2
}

END {
	if (unmet)
		print unmet " blocks start inside an instruction" > "/dev/stderr"
	for (address in truth) {
		ours = seen[address] / seen_total
		overlap += ours < truth[address] / true_total ? ours : truth[address] / true_total
	}
	if (file == 3)
		printf "%.2f\n", 100 * overlap
	exit unmet || complaints
}
