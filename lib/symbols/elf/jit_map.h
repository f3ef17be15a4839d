/* SPDX-License-Identifier: MIT */
/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#ifndef SYMBOLS_ELF_JIT_MAP_H
#define SYMBOLS_ELF_JIT_MAP_H

#include "symbols/elf/binary.h"

/*
 * Sets the binary's symbols, if the map was last written between the two times (in ns since 1970).
 * If it was not, or a line is malformed, `binary->remark` says so. False when memory runs out.
 */
bool jit_map_read(struct binary *binary, const char *root, const char *pid, uint64_t earliest,
		  uint64_t latest);

#endif
