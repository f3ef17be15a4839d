/* SPDX-License-Identifier: MIT */
/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#include "symbols/jit/jit_formats.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"

static bool read_line(struct word line, struct contents *out)
{
	struct symbol symbol;

	if (!word_to_hex(word_next(&line), &symbol.span.address) ||
	    !word_to_hex(word_next(&line), &symbol.span.size) || !word_trim(line).size)
		return false;
	line = word_trim(line);
	symbol.name = arena_copy(&out->arena, line.text, line.size);
	out->arena.failed |= !symbol.name || !array_append(&out->symbols, symbol);
	return true;
}

size_t perf_map_read(FILE *file, struct contents *out)
{
	size_t capacity = 0, skipped = 0;
	char *storage = NULL;

	for (size_t number = 1; getline(&storage, &capacity, file) > 0; number++) {
		for (struct word rest = word_of(storage); rest.text;) {
			struct word line = word_split(&rest, '\r');

			word_take_prefix(&line, BYTE_ORDER_MARK);
			if (word_trim(line).size && !read_line(line, out) && !skipped)
				skipped = number;
		}
	}
	free(storage);
	return skipped;
}
