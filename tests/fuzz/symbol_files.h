/* SPDX-License-Identifier: MIT */
/* The fuzz targets for the files that name a program's code and data. */
#ifndef TESTS_FUZZ_SYMBOL_FILES_H
#define TESTS_FUZZ_SYMBOL_FILES_H

#include <stddef.h>
#include <stdint.h>

/* An ELF file, with its DWARF, CFI, Go table and MiniDebugInfo. */
void fuzz_binary(const uint8_t *data, size_t size);

/* A jitdump file, or else a perf map. */
void fuzz_jit(const uint8_t *data, size_t size);

#endif
