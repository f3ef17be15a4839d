/* SPDX-License-Identifier: MIT */
/* The tables that the threads of a Firefox profile share: stacks, frames, functions and so on. */
#ifndef EXPORT_FIREFOX_SHARED_H
#define EXPORT_FIREFOX_SHARED_H

#include "program/stacks/sampled_stacks.h"
#include "table/table.h"

enum firefox_category {
	CATEGORY_OTHER,
	CATEGORY_PROGRAM,
	CATEGORY_SYSTEM_LIBRARY,
	CATEGORY_GENERATED,
	CATEGORY_KERNEL,
	CATEGORY_COUNT
};

enum {
	SHARED_STACKS,
	SHARED_FRAMES,
	SHARED_FUNCTIONS,
	SHARED_RESOURCES,
	SHARED_SYMBOLS,
	SHARED_SOURCES,
	SHARED_SOURCE_LINES,
	SHARED_TABLE_COUNT
};

struct firefox_shared {
	struct sampled_stacks *stacks;
	struct result_table tables[SHARED_TABLE_COUNT];
	struct key_table keys[SHARED_TABLE_COUNT];
	struct string_table strings;
	struct json libs; /* one for each resource */
	struct buffer libs_text;

	u32_array rows; /* by sampled stack: its row plus 1, once it is known */
	u32_array path;
	struct buffer text;
	bool failed; /* memory ran out */
};

/* The stacks must be grouped by function. */
void firefox_shared_init(struct firefox_shared *shared, struct sampled_stacks *stacks);

/* Gives the row of a sampled stack, and adds all that it needs. */
uint32_t firefox_shared_stack(struct firefox_shared *shared, uint32_t stack);

/* Writes the members "libs" and "shared", and frees all. */
void firefox_shared_finish(struct firefox_shared *shared, struct json *json, struct sink *sink);

#endif
