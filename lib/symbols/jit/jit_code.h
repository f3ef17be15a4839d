/* SPDX-License-Identifier: MIT */
/*
 * The code that a JIT compiler has generated. Where it reused memory, an address alone means any of
 * the functions that were there. So each of those is also described at an address of its own, which
 * has its generation in the top bits.
 */
#ifndef SYMBOLS_JIT_JIT_CODE_H
#define SYMBOLS_JIT_JIT_CODE_H

#include "model/contents.h"

/* How the name starts of memory that held several functions. */
#define SEVERAL_FUNCTIONS "[one of] "

enum {
	GENERATION_SHIFT = 48
};

/* One piece of code at one place. */
struct jit_load {
	struct span span;
	const char *name;
	const uint8_t *bytes;     /* may be NULL */
	uint64_t time;            /* on the compiler's clock; 0 if unknown */
	struct index_range lines; /* of the jit_code */

	/* Set by jit_code_describe(). */
	uint32_t generation; /* higher than that of any earlier load that it overlaps */
	bool shares_memory;
	uint64_t reach; /* the highest end of this load and those before it in the list */
};

/* From an offset in a load up to that of its next line. */
struct jit_line {
	uint64_t offset;
	const char *file;
	uint32_t line;
};

/* Zeroed, it is empty. Check its arena for lack of memory. */
struct jit_code {
	ARRAY(struct jit_load) loads; /* oldest first, until they are described; then by address */
	ARRAY(struct jit_line) lines;
	uint32_t machine;
	uint64_t first_time; /* of its dump's records */
	bool is_cut;         /* its dump ends within a record */
	struct arena arena;
};

/* Call it once. The contents are sorted, and point into `code`. False when memory runs out. */
bool jit_code_describe(struct jit_code *code, struct contents *out);

/*
 * Steps through the loads that hold an address, once they are described. Give NULL for the first;
 * it gives NULL after the last.
 */
const struct jit_load *jit_code_next_at(const struct jit_code *code, uint64_t address,
					const struct jit_load *last);

/* What is added to the addresses of a load to tell it from the others there. 0 if it has none. */
uint64_t jit_load_displacement(const struct jit_load *load);

/* Whether a function stands for memory that was reused, and so for no one load. */
bool jit_code_is_reused(const struct jit_code *code, const struct symbol *function);

void jit_code_free(struct jit_code *code);

#endif
