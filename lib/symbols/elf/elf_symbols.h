/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables of an ELF file, from its symbols, its PLT, its MiniDebugInfo, its
 * unwind table and Go's table.
 */
#ifndef SYMBOLS_ELF_ELF_SYMBOLS_H
#define SYMBOLS_ELF_ELF_SYMBOLS_H

#include "model/contents.h"
#include "symbols/elf/elf_file.h"

/* Adds the functions, with the preferred alias of each first. The names point into the file. */
bool elf_symbols_read(const struct elf_file *file, struct contents *contents);

/* The same for its variables, but for those of which each thread has its own. */
bool elf_symbols_read_variables(const struct elf_file *file, struct contents *contents);

/* Looks up a symbol of any type. */
bool elf_symbols_find(const struct elf_file *file, const char *name, uint64_t *address);

/* Appends symbols such as "puts@plt" to a sorted list. False when memory runs out. */
bool elf_plt_read(const struct elf_file *file, struct contents *contents);

/* Leaves `inner` closed without MiniDebugInfo, or without liblzma. False when memory runs out. */
bool mini_debuginfo_open(const struct elf_file *file, struct elf_file *inner);

/* The bounds of the functions in the unwind table, which stripping leaves in place. */
struct eh_frame {
	struct elf_section section;
	size_t pointer_size;
};

struct eh_frame eh_frame_open(const struct elf_file *file);

/* False at the end, or where the table stops making sense. */
bool eh_frame_next(struct eh_frame *table, struct span *function);

/* The table of Go's runtime. It has no functions unless the file is from Go 1.16 or later. */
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

/*
 * Appends that function's scope, if the table knows its first line. It has none of inlined calls.
 */
bool go_table_add_scope(const struct go_table *table, struct span span, struct contents *out);

/* How far the stack pointer is below the return address. False if the address is not Go's code. */
bool go_table_frame_size(const struct go_table *table, uint64_t address, uint64_t *size);

#endif
