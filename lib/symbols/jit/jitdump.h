/* SPDX-License-Identifier: MIT */
/* The jit-PID.dump files, as tools/perf/Documentation/jitdump-specification.txt has them. */
#ifndef SYMBOLS_JIT_JITDUMP_H
#define SYMBOLS_JIT_JITDUMP_H

#include <stdio.h>

#include "model/contents.h"

/*
 * The pid in the name of one, or 0 for any other file. A JIT compiler maps its dump, so that
 * recordings show where it is.
 */
int32_t jitdump_pid(const char *path);

/*
 * Appends the symbols, oldest first, as far as the records are whole. False if the file is no
 * jitdump. Check the arena of `out` afterwards.
 */
bool jitdump_read(FILE *file, struct contents *out);

#endif
