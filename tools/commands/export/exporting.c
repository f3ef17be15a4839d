/* SPDX-License-Identifier: MIT */
#include "commands/export/exporting.h"

#include "base/words.h"

void export_suggest(struct export *export, const char *pattern, const char *binary)
{
	const char *path = strcmp(export->path, "-") == 0 ? "FILE" : export->path;
	struct buffer *out = &export->next_command;

	for (struct word rest = word_of(pattern); rest.text;) {
		struct word word = word_split(&rest, ' ');
		const char *value = NULL;

		if (word_take_suffix(&word, "OUT"))
			value = path;
		else if (word_take_suffix(&word, "BINARY"))
			value = binary;
		buffer_put(out, word.text, word.size);
		if (value)
			put_shell_word(out, value);
		buffer_put_le(out, rest.text ? ' ' : '\0', 1);
	}
}
