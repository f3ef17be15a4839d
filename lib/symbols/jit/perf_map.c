/* SPDX-License-Identifier: MIT */
/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#include "symbols/jit/jit_formats.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"

static bool read_line(struct word line, struct jit_code *out)
{
	struct jit_load load = { 0 };

	if (!word_to_hex(word_next(&line), &load.span.address) ||
	    !word_to_hex(word_next(&line), &load.span.size) || !word_trim(line).size)
		return false;
	line = word_trim(line);
	load.name = arena_copy(&out->arena, line.text, line.size);
	out->arena.failed |= !load.name || !array_append(&out->loads, load);
	return true;
}

size_t perf_map_read(FILE *file, struct jit_code *out)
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
