/* SPDX-License-Identifier: MIT */
/*
 * Tells which code an address held at the time of a sample. A jitdump has its compiler's clock,
 * which is seldom that of the samples. But two facts bound the difference: a compiler maps its dump
 * before it writes a record, and no code runs before it is loaded.
 */
#ifndef SYMBOLS_JIT_JIT_CLOCK_H
#define SYMBOLS_JIT_JIT_CLOCK_H

#include "symbols/jit/jit_code.h"

/* The samples' clock less the compiler's, as it was at some time on the former. */
struct clock_bound {
	int64_t difference;
	uint64_t time; /* 0 while there is no bound */
};

/* Zeroed, it knows nothing. */
struct jit_clock {
	struct clock_bound least, most;
	bool is_shared;       /* the samples are known to have the usual clock of compilers */
	bool is_contradicted; /* so those facts do not hold of this compiler */
};

void jit_clock_see_mapping(struct jit_clock *clock, const struct jit_code *code, uint64_t time);

/* Also learns from the sample. NULL if no load was there, or if that is in doubt. */
const struct jit_load *jit_clock_find(struct jit_clock *clock, const struct jit_code *code,
				      uint64_t address, uint64_t time);

#endif
