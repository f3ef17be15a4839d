/* SPDX-License-Identifier: MIT */
/*
 * What is known about the inside of an object. Addresses are link addresses. Zeroed, it is empty.
 */
#ifndef MODEL_CONTENTS_H
#define MODEL_CONTENTS_H

#include "base/arena.h"
#include "base/array.h"

/* Every list's items start with their span. */
struct span {
	uint64_t address, size;
};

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

struct code_range {
	struct span span;
	const uint8_t *bytes;
};

struct contents {
	uint32_t machine;   /* ELF's e_machine, or 0 if unknown */
	uint64_t file_hash; /* not 0 if they come from a file that no build-id vouches for */
	ARRAY(struct segment) segments;
	ARRAY(struct symbol) symbols;
	ARRAY(struct source_line) lines;
	ARRAY(struct code_range) code;
	struct arena arena; /* for what the lists point to */
};

/* Puts the lists in address order, as lookups need them. Of equal spans the first is kept. */
bool contents_sort(struct contents *contents);

/* Finds the link address of a file offset. False if no segment holds it. */
bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address);

/* The innermost symbol that covers an address, or NULL. */
const struct symbol *contents_symbol(const struct contents *contents, uint64_t address);

void contents_free(struct contents *contents);

static inline bool span_holds(struct span span, uint64_t address)
{
	return address - span.address < span.size;
}

#endif
