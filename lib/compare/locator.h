/* SPDX-License-Identifier: MIT */
/* Describes addresses in one side's code in terms that hold across builds. */
#ifndef COMPARE_LOCATOR_H
#define COMPARE_LOCATOR_H

#include "compare/code_index.h"
#include "program/blocks/decoded_blocks.h"
#include "program/blocks/flow_graph.h"
#include "query/naming/symbolizer.h"

/* From --rename: an object's file name on one side, and the name to compare it under. */
struct renaming {
	const char *from, *to;
};

typedef ARRAY(struct renaming) renaming_list;

/* What is kept of a block: enough to find it, and to know it again in another build. */
struct outlined_block {
	uint32_t offset;      /* from the first block's start */
	uint32_t size, shape; /* the latter packs its instructions, and the last one's kind */
};

struct outline {
	uint64_t start;
	const struct outlined_block *blocks; /* by address; none without the function's code */
	size_t count;
};

struct known_function {
	const char *object, *name; /* as in struct subject */
	bool is_in_program, is_in_system_library;
	uint64_t start, shape;
	uint64_t build; /* a hash of its object's id; 0 if unknown */
	struct dso *dso;
	uint64_t size; /* 0 without a name */
	uint64_t file; /* a hash of its name, which tells static functions of one name apart */
	uint32_t first_line;
	bool starts_in_own_source;
	struct outline outline;
	uint32_t last_subject; /* the caller's: a number plus 1, or 0 */
};

/* Set `renamings`, and zero the rest. */
struct locator {
	const renaming_list *renamings;

	struct key_table keys;
	ARRAY(struct known_function) functions;
	struct arena arena;
	block_list decoded; /* of the function that was described last */
	struct head_cache decoder;
};

/* As in struct subject. */
struct compared_name {
	const char *object, *function;
};

/* Check `arena` for lack of memory. */
struct compared_name locator_name(struct locator *locator, const struct symbolized *where);

/* The result lives until the next call. NULL when memory runs out. */
struct known_function *locator_function(struct locator *locator, const struct symbolized *where);

/* NULL unless locator_function() has met it. */
const struct known_function *locator_find(const struct locator *locator,
					  const struct symbolized *where);

/* A hash of the instructions there, without the addresses in them. 0 if they are unknown. */
uint64_t fingerprint_of_code(struct dso *dso, struct span span);

/*
 * The position of the block that holds an address; of the address itself if the code is
 * unavailable.
 */
struct part_position position_of_block(const struct known_function *function,
				       const struct symbolized *where);

/*
 * The position of a range that starts `size` bytes before the instruction at `where`, and takes its
 * line from that instruction. `size` is 0 for a branch.
 */
struct part_position position_ending_at(const struct known_function *function,
					const struct symbolized *where, uint64_t size);

void locator_free(struct locator *locator);

#endif
