/* SPDX-License-Identifier: MIT */
#include "commands/export/exporting.h"

#include "base/words.h"

void export_suggest(struct export *export, const char *pattern, const char *binary)
{
	const char *path = export->path;
	struct buffer *out = &export->next_command;

	for (struct word rest = word_of(pattern); rest.text;) {
		struct word word = word_split(&rest, ' ');
		const char *value = word_take_suffix(&word, "OUT")
					    ? strcmp(path, "-") ? path : "FILE"
				    : word_take_suffix(&word, "BINARY") ? binary
									: NULL;

		buffer_put(out, word.text, word.size);
		if (value)
			put_shell_word(out, value);
		buffer_put_le(out, rest.text ? ' ' : '\0', 1);
	}
}
