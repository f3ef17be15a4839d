#!/bin/sh
# embed.sh FOLDER PATH...: prints a C initialiser for each file, with its path and its text.
# The text is an array, since C promises strings of only 4095 bytes.
set -eu

folder=$1
shift
for path; do
	bytes=$(od -An -v -tx1 "$folder/$path")
	printf '{ .path = "%s", .text = (const char *)(const unsigned char[]){\n' "$path"
	printf '%s\n' "$bytes" | sed 's/ *\([0-9a-f][0-9a-f]\)/0x\1,/g'
	echo '0 } },'
done
