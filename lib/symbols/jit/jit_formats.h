/* SPDX-License-Identifier: MIT */
/* The two kinds of file in which JIT compilers name their code. */
#ifndef SYMBOLS_JIT_JIT_FORMATS_H
#define SYMBOLS_JIT_JIT_FORMATS_H

#include <stdio.h>

#include "symbols/jit/jit_code.h"

/*
 * The pid in the name of one, or 0 for any other file. A JIT compiler maps its dump, so that
 * recordings show where it is.
 */
int32_t jitdump_pid(const char *path);

/*
 * Appends the loads, oldest first, as far as the records are whole. False if the file is no
 * jitdump. Check the arena of `out` afterwards.
 */
bool jitdump_read(FILE *file, struct jit_code *out);

/*
 * Appends the loads, oldest first. Gives the number of the first line that it had to skip, or 0.
 * Check the arena of `out` afterwards.
 */
size_t perf_map_read(FILE *file, struct jit_code *out);

#endif
