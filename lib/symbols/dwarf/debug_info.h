/* SPDX-License-Identifier: MIT */
/*
 * What a file's DWARF tells: source lines, inlined calls, and the fields of variables and of memory
 * accesses. A build without libdw finds none.
 */
#ifndef SYMBOLS_DWARF_DEBUG_INFO_H
#define SYMBOLS_DWARF_DEBUG_INFO_H

#include "base/sort.h"
#include "symbols/dwarf/dwarf_file.h"
#include "symbols/isa/moves.h"

/* Linkers give the code that they discard an address of 0 or 1. */
enum {
	LOWEST_CODE_ADDRESS = 2
};

/* Addresses that one debugging information entry (DIE) covers. */
struct die_range {
	struct span span;
	uint64_t die; /* its offset */
};

struct dwarf_unit {
	uint64_t die;
	bool is_indexed;
	ARRAY(struct die_range) functions; /* once it is indexed */
};

struct unit_range {
	struct span span;
	size_t unit;
};

/* Zeroed, it is closed. */
struct dwarf_units {
	bool is_open;
	struct dwarf_file file;
	ARRAY(struct dwarf_unit) units;
	ARRAY(struct unit_range) ranges;

	/* The static variables, which are listed when the first is looked for. */
	bool has_globals;
	sort_list globals; /* by address; the values are indexes of `global_dies` */
	struct buffer global_dies;
};

/* The file must outlive the units. False when memory runs out. */
bool dwarf_units_open(struct dwarf_units *units, const struct elf_file *file);

/* NULL if no unit has the address. */
struct dwarf_unit *dwarf_units_find(const struct dwarf_units *units, uint64_t address);

void dwarf_units_close(struct dwarf_units *units);

/* Appends the lines of a span, clipped to it. False when memory runs out. */
bool dwarf_lines_add(const struct dwarf_units *units, struct span span, struct contents *out);

/* A row of the line table. Its discriminator tells the basic blocks of one line apart. */
struct line_row {
	struct span span;
	uint32_t line, discriminator;
};

typedef ARRAY(struct line_row) line_row_list;

/* As dwarf_lines_add(), but it keeps each row apart. */
bool dwarf_rows_add(const struct dwarf_units *units, struct span span, line_row_list *out);

/* Appends the scopes of a function's span, clipped to it. False when memory runs out. */
bool dwarf_scopes_add(const struct dwarf_units *units, struct span span, struct contents *out);

/* The mangled name of the real function at an address. NULL if it has none, as in C. */
const char *dwarf_linkage_name(const struct dwarf_units *units, uint64_t address);

/* The major version of the GCC that compiled an address. 0 for any other compiler. */
unsigned dwarf_gcc_version(const struct dwarf_units *units, uint64_t address);

/*
 * Sets a static variable's stride, and appends its fields. The first call reads every unit. False
 * when memory runs out.
 */
bool dwarf_describe_variable(struct dwarf_units *units, struct variable *variable,
			     struct contents *out);

struct access_search {
	struct dwarf_units *units;
	const struct elf_file *code; /* for its unwind table */
	const move_list *moves;      /* of the instruction's function */
};

/* Appends the instruction's field, if it is known. False when memory runs out. */
bool dwarf_access_add(const struct access_search *search, uint64_t instruction,
		      struct contents *out);

#endif
