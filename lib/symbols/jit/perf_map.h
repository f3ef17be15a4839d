/* SPDX-License-Identifier: MIT */
/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#ifndef SYMBOLS_JIT_PERF_MAP_H
#define SYMBOLS_JIT_PERF_MAP_H

#include <stdio.h>

#include "model/contents.h"

/*
 * Appends the symbols, oldest first. Gives the number of the first line that it had to skip, or 0.
 * Check the arena of `out` afterwards.
 */
size_t perf_map_read(FILE *file, struct contents *out);

#endif
