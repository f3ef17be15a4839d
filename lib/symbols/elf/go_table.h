/* SPDX-License-Identifier: MIT */
/* The table in which Go's runtime finds functions, lines and frames, and which stripping leaves. */
#ifndef SYMBOLS_ELF_GO_TABLE_H
#define SYMBOLS_ELF_GO_TABLE_H

#include "model/contents.h"
#include "symbols/elf/elf_file.h"

/* It has no functions if the file has no such table of Go 1.16 or later. */
struct go_table {
	uint64_t function_count, text_start;
	unsigned version, entry_size, instruction_size;
	struct cursor names, unit_files, file_names, values, functions;
};

/* The file must outlive the table. */
struct go_table go_table_open(const struct elf_file *file);

/* These give false when memory runs out. The names point into the file. */
bool go_table_add_symbols(const struct go_table *table, struct contents *out);

/* For a span within one function. */
bool go_table_add_lines(const struct go_table *table, struct span span, struct contents *out);

/* Appends that function's scope, if the table knows its first line. It has none of inlined calls.
 */
bool go_table_add_scope(const struct go_table *table, struct span span, struct contents *out);

/* How far the stack pointer is below the return address. False if the address is not Go's code. */
bool go_table_frame_size(const struct go_table *table, uint64_t address, uint64_t *size);

#endif
