/* SPDX-License-Identifier: MIT */
/* The source lines in a jitdump. */
#ifndef SYMBOLS_JIT_JITDUMP_LINES_H
#define SYMBOLS_JIT_JITDUMP_LINES_H

#include "base/cursor.h"
#include "symbols/jit/jit_code.h"

/*
 * Gives a load the lines of the JIT_CODE_DEBUG_INFO record before it, if that is about its address.
 * False when memory runs out.
 */
bool jitdump_add_lines(struct jit_code *code, struct jit_load *load, struct cursor record);

/* Call after the last load. */
void jitdump_settle_lines(struct jit_code *code);

#endif
