/* SPDX-License-Identifier: MIT */
/*
 * What is known about the inside of an object: its segments, symbols, source lines, scopes, code,
 * variables and fields. Zeroed, it is empty.
 */
#ifndef MODEL_CONTENTS_H
#define MODEL_CONTENTS_H

#include <pebt/recording.h>

#include "base/arena.h"
#include "model/span.h"

struct segment {
	struct span span;
	uint64_t offset; /* in the file; for a kernel, from its anchor */
	bool executable;
};

struct symbol {
	struct span span;
	const char *name; /* mangled; empty for a function whose bounds alone are known */
};

struct source_line {
	struct span span;
	const char *file;
	uint32_t line;
};

enum {
	MAX_SCOPE_DEPTH = 127
};

/*
 * Code that comes from one function of the source. At depth 0 that is the real function; at each
 * greater depth, one that was inlined into the scope above.
 */
struct scope {
	struct span span;
	const char *name;      /* mangled; empty at depth 0 */
	const char *call_file; /* empty if the place of the call is unknown */
	uint32_t call_line;
	uint32_t call_discriminator; /* only files have it; a trace does not keep it */
	uint32_t start_line;         /* of the function in its own file, or 0 */
	uint32_t depth;
};

struct code_range {
	struct span span;
	const uint8_t *bytes;
};

/* Data that lives as long as its object is loaded. */
struct variable {
	struct span span;
	const char *name; /* mangled */
	uint64_t stride;  /* the size of an element, if it is an array of structs; else 0 */
};

/* A member of a struct. The span is the instruction that touches it, or its bytes in a variable. */
struct field {
	struct span span;
	const char *name; /* such as "node.next" */
	uint64_t offset;  /* in the struct */
};

/* Addresses are link addresses. Where there are no segments, they are offsets. */
struct contents {
	uint32_t machine;   /* ELF's e_machine, or 0 if unknown */
	uint64_t file_hash; /* nonzero if read from a file that has no build-id */
	ARRAY(struct segment) segments;
	ARRAY(struct symbol) symbols;
	ARRAY(struct source_line) lines;
	ARRAY(struct scope) scopes; /* by depth, and then by address */
	ARRAY(struct code_range) code;
	ARRAY(struct variable) variables;
	ARRAY(struct field) fields; /* of an array, only those of its first element */
	struct arena arena;         /* for what the lists point to */
};

/* Appends a line, or lengthens the last one. False when memory runs out. */
bool contents_add_line(struct contents *contents, struct source_line line);

/* Puts the lists in address order, as lookups need, and removes duplicates. */
bool contents_sort(struct contents *contents);

/* Moves all of `more` into `contents`, and leaves it empty. False when memory runs out. */
bool contents_absorb(struct contents *contents, struct contents *more);

/* Makes a deep copy into empty contents. False when memory runs out. */
bool contents_copy(struct contents *copy, const struct contents *original);

/* Of sorted contents, keeps only the functions and code that hold one of these offsets. */
bool contents_keep_around(struct contents *contents, const uint64_t *offsets, size_t count);

/*
 * Of sorted contents, keeps only the variables that overlap these cache lines, and the fields of
 * those and of the instructions at these offsets.
 */
bool contents_keep_data(struct contents *contents, const u64_array *lines,
			const u64_array *instructions);

/* The bytes of memory that the contents take. */
uint64_t contents_size(const struct contents *contents);

/* Finds the address of an offset. False if there are segments, and none holds it. */
bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address);

/*
 * The same for data, whose offset is reckoned as if the mapping of the code reached that far. False
 * if that is ambiguous.
 */
bool contents_data_address(const struct contents *contents, uint64_t offset, uint64_t *address);

/* The field of a variable's byte, or of an instruction. NULL if it is not known. */
const struct field *contents_field(const struct contents *contents, uint64_t address);

/* The innermost symbol that covers an address, or NULL. */
const struct symbol *contents_symbol(const struct contents *contents, uint64_t address);

/* NULL if no scope of that depth covers the address. */
const struct scope *contents_scope(const struct contents *contents, uint32_t depth,
				   uint64_t address);

/* The bytes from an address to the end of their range. There may be none. */
struct pebt_bytes contents_code(const struct contents *contents, uint64_t address);

void contents_free(struct contents *contents);

struct embed_totals {
	uint64_t functions, lines, code_bytes;
	bool has_reused_code; /* a JIT compiler's, in memory that held other code too */
};

void embed_totals_add(struct embed_totals *totals, const struct contents *contents);

/* Such as "symbols and code", for totals that have functions. */
const char *embed_totals_text(struct embed_totals totals);

static inline bool contents_is_empty(const struct contents *contents)
{
	return !contents->segments.count && !contents->symbols.count;
}

#endif
