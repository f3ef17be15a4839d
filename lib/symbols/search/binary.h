/* SPDX-License-Identifier: MIT */
/* The files of one object, and what has been read from them. A zeroed binary has none. */
#ifndef SYMBOLS_SEARCH_BINARY_H
#define SYMBOLS_SEARCH_BINARY_H

#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/elf_symbols.h"
#include "symbols/jit/jit_code.h"

/* What is read only for samples of memory accesses. */
struct binary_data {
	bool is_read;
	struct contents all; /* its variables, with no strides */
	move_list moves;     /* of the function that was asked about last */
};

struct binary {
	struct elf_file code;  /* closed if only a debug file was found */
	struct elf_file debug; /* closed if there is no separate one */
	struct elf_file mini_debuginfo;
	const char *path;
	/* Its names come from a source other than its files, which not everyone may read. */
	bool is_private;
	const char *remark;       /* for the user: why a likely file is not used, or is in doubt */
	struct contents contents; /* all segments and symbols; of `jit`, also lines and code */
	struct jit_code jit;
	struct dwarf_units units;
	struct go_table go;
	struct binary_data data;
};

/* Whether its files have more to tell than a stripped binary does. */
bool binary_has_debug_information(const struct binary *binary);

bool binary_has_lines(const struct binary *binary);

/* Whether something was read for it that not everyone may read. */
bool binary_is_private(const struct binary *binary);

/* Whether a file changed while it was open. If so, close the binary without reading more. */
bool binary_was_overwritten(const struct binary *binary);

/* These give false when memory runs out. */

/*
 * Reads the segments and symbols of whichever files are open. A debug file has no true segments, so
 * if it is the only file, the segments come from `carried`: what a trace embeds.
 */
bool binary_read(struct binary *binary, const struct pebt_object *object,
		 const struct contents *carried);

/* Does now what the first call of the next would. That is slow where the lines are compressed. */
bool binary_open_lines(struct binary *binary);

/* Appends the source lines of a span. Their names live as long as the binary. */
bool binary_add_lines(struct binary *binary, struct span span, struct contents *out);

/* The same for the scopes of a function's span. */
bool binary_add_scopes(struct binary *binary, struct span span, struct contents *out);

/* Fills `data.all`, unless that was done. */
bool binary_read_variables(struct binary *binary);

/* Appends one of those, with its fields. */
bool binary_add_variable(struct binary *binary, struct variable variable, struct contents *out);

/* Appends the field that the instruction at an address touches, if that is known. */
bool binary_add_field(struct binary *binary, uint64_t address, struct contents *out);

/* The bytes of a span, or its first ones. There may be none. */
struct pebt_bytes binary_bytes(const struct binary *binary, struct span span);

/* The bytes from an address to the end of its function, and on to the start of the next. */
struct pebt_bytes binary_code(const struct binary *binary, uint64_t address);

void binary_close(struct binary *binary);

#endif
