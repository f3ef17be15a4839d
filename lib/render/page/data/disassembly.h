/* SPDX-License-Identifier: MIT */
/* Lists the instructions of a page's functions. */
#ifndef RENDER_PAGE_DATA_DISASSEMBLY_H
#define RENDER_PAGE_DATA_DISASSEMBLY_H

#include "render/page/data/places.h"

/* Code that a listing must have, since something was counted in it or links to it. */
struct landmark {
	struct dso *dso; /* may be NULL */
	struct span span;
	uint32_t function;
	uint32_t block; /* among the executed ones, or KEY_NONE for a place */
	bool starts_instruction;
};

/* Set `places`, and zero the rest. */
struct disassembly {
	struct places *places;
	struct result_table runs, instructions; /* a run is instructions with no gap between them */
	size_t listed;                          /* instructions, of all functions so far */
	struct result_table inlinings;
	struct key_table inlining_keys;
};

/* Adds one function. Its landmarks are in order of address, and then the larger first. */
void disassembly_add(struct disassembly *disassembly, const struct landmark *first,
		     const struct landmark *end, bool is_whole);

/* Writes the tables of the functions that were added since the last call. */
void disassembly_put(struct disassembly *disassembly, struct json *json);

/* Writes which functions were inlined into which, and frees it. */
void disassembly_finish(struct disassembly *disassembly, struct json *json);

#endif
