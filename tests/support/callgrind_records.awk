# Lists what a Callgrind file with uncompressed positions says of one object, summed by address:
#   cost ADDRESS FUNCTION FILE:LINE COST (the first, or that of `column`)
#   call ADDRESS CALLEE COUNT
#   jump ADDRESS TARGET TAKEN [REACHED]
function name(space, text,    id) {
	text = substr(text, index(text, "=") + 1)
	id = substr(text, 1, index(text, ")"))
	if (length(text) > length(id))
		names[space, id] = substr(text, length(id) + 2)
	return names[space, id]
}

function last_part(path) {
	sub(/.*\//, "", path)
	return path
}

/^ob=/ { is_wanted = last_part(name("ob", $0)) == object }
/^cob=/ { name("ob", $0) }
/^f[lie]=/ { file = last_part(name("fl", $0)) }
/^[cj]f[il]=/ { name("fl", $0) }
/^fn=/ { caller = name("fn", $0) }
/^[cj]fn=/ { callee = name("fn", $0) }
/^(calls|jump|jcnd)=/ {
	split($1, counts, "[=/]")
	pending = counts[1] == "calls" ? "call" : "jump"
	target = pending == "call" ? callee : $2
}
/^0x/ {
	if (is_wanted && pending) {
		sums[pending " " $1 " " target] += counts[2]
		if (counts[1] == "jcnd")
			reached[pending " " $1 " " target] += counts[3]
	} else if (is_wanted && $(2 + (column ? column : 1))) {
		sums["cost " $1 " " caller " " file ":" $2] += $(2 + (column ? column : 1))
	}
	pending = ""
}
END {
	for (key in sums)
		printf "%s %.0f%s\n", key, sums[key], key in reached ? " " reached[key] : ""
}
