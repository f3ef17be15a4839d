/* SPDX-License-Identifier: MIT */
/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#include "symbols/jit/jit_formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"

#define BLANKS " \t"

static bool take_hex(char **text, uint64_t *value)
{
	const char *start = *text;

	*value = strtoull(start, text, 16);
	if (!isxdigit((unsigned char)*start) || !strspn(*text, BLANKS))
		return false;
	*text += strspn(*text, BLANKS);
	return true;
}

static char *trim(char *line)
{
	size_t length = strlen(line);

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		line += strlen(BYTE_ORDER_MARK);
	return line + strspn(line, BLANKS);
}

static bool read_line(char *line, struct contents *out)
{
	struct symbol symbol;

	if (!take_hex(&line, &symbol.span.address) || !take_hex(&line, &symbol.span.size))
		return false;
	symbol.name = arena_string(&out->arena, line);
	out->arena.failed |= !symbol.name || !array_append(&out->symbols, symbol);
	return true;
}

size_t perf_map_read(FILE *file, struct contents *out)
{
	size_t capacity = 0, skipped = 0;
	char *storage = NULL;

	for (size_t number = 1; getline(&storage, &capacity, file) > 0; number++) {
		for (char *rest = storage; rest;) {
			char *line = trim(strsep(&rest, "\r"));

			if (*line && !read_line(line, out) && !skipped)
				skipped = number;
		}
	}
	free(storage);
	return skipped;
}
