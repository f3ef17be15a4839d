/* SPDX-License-Identifier: MIT */
/*
 * Numbers the functions. One includes its cold parts, and the copies that a JIT compiler made of
 * it. Two that only share a name stay apart.
 */
#ifndef PROGRAM_FUNCTIONS_H
#define PROGRAM_FUNCTIONS_H

#include "query/naming/symbolizer.h"

struct function {
	struct symbolized start; /* with no symbol, it stands for all such code of its object */
	const char
		*inlined; /* its name if it was inlined; then only the object of `start` counts */
	bool is_plt_entry;
};

/* Set `symbolizer`, and zero the rest. */
struct functions {
	struct symbolizer *symbolizer;
	ARRAY(struct function) all;
	struct key_table keys;
	struct string_table inlined;
};

/* The function at an address, or the one of this name inlined there. KEY_NONE without memory. */
uint32_t functions_add(struct functions *functions, const struct symbolized *where,
		       const char *inlined);

/* As symbolizer_is_named(). NULL takes all. */
bool function_is_named(const struct functions *functions, uint32_t number, const char *wanted);

/* Where a direct branch at `from` leaves its symbol for. Otherwise the result has no `dso`. */
struct symbolized outside_target(const struct symbolized *from, const struct instruction *branch);

/* The symbol may be NULL. */
bool symbol_is_plt_entry(const struct symbol *symbol);

void functions_free(struct functions *functions);

#endif
