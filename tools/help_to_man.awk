# SPDX-License-Identifier: MIT
# Turns what `pebt --help` or `pebt COMMAND --help` prints into a man page. Set `name` and `version`.

function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	gsub(/`/, "\\(ga", text)
	gsub(/[|,]/, "&\\:", text) # A list of choices may be longer than a line.
	return "\\&" text
}

function trimmed(text) {
	sub(/^ +/, "", text)
	return text
}

NR == 1 {
	usage = substr($0, length("Usage: ") + 1)
	next
}

NR == 3 {
	sub(/\.$/, "")
	printf ".TH %s 1 \"\" \"pebt %s\"\n.nh\n.ad l\n", toupper(name), version
	printf ".SH NAME\n%s \\- %s\n", name, tolower(substr($0, 1, 1)) substr($0, 2)
	printf ".SH SYNOPSIS\n%s\n", escaped(usage)
	next
}

/^[A-Z][a-z ]*:$/ {
	section = toupper(substr($0, 1, length($0) - 1))
	print ".SH " section
	next
}

section == "EXAMPLE" && NF {
	print escaped(trimmed($0))
	next
}

# A term, and after two spaces or on the next line, its meaning.
/^  [^ ]|^      --/ {
	line = trimmed($0)
	gap = index(line, "  ")
	print ".TP\n\\fB" escaped(gap ? substr(line, 1, gap - 1) : line) "\\fR"
	if (gap)
		print escaped(trimmed(substr(line, gap)))
	if (name == "pebt" && $1 ~ /^[a-z]+$/)
		others = others (others ? ", " : "") "\\fBpebt\\-" $1 "\\fR(1)"
	next
}

NF {
	print (/^ / ? "" : ".PP\n") escaped(trimmed($0))
}

END {
	print ".SH SEE ALSO\n" (others ? others : "\\fBpebt\\fR(1)")
}
