/* SPDX-License-Identifier: MIT */
/* The functions of all the runs, matched by name, and the blocks, branches and ranges in them. */
#ifndef COMPARE_CODE_INDEX_H
#define COMPARE_CODE_INDEX_H

#include "base/string_table.h"
#include "compare/metrics.h"
#include "model/contents.h"

/* What happened to a function's code between the sides, from the least change to the most. */
enum code_change {
	CODE_UNKNOWN,
	CODE_SAME,
	CODE_MOVED, /* the same instructions, at another address */
	CODE_CHANGED,
};

/* Beside those of each metric, a subject has its loops as parts: `a` is trips, and `b` entries. */
#define LOOP_PARTS METRIC_COUNT

/* One function under one event, or the total of several. */
struct subject {
	uint32_t event;
	const char *object;   /* a file name; NULL for a total */
	const char *function; /* NULL for the code of an object that has no names */
	bool is_in_program;   /* rather than in a library or the kernel */
	bool is_seen[SIDE_COUNT];
	enum code_change code;
	/* Whose source it has: some line is known, its first is the user's, and so is most of its
	 * work. */
	bool has_lines[SIDE_COUNT], has_own_entry[SIDE_COUNT];
	double own_balance[SIDE_COUNT]; /* its events at the user's lines, less those at others */
	uint32_t total; /* the subject that it counts towards; a total's is itself */
	/* By metric, the head of a list of its parts: a part's number plus 1, or 0. */
	uint32_t last_parts[LOOP_PARTS + 1];
	double range_cycles, timed_ranges; /* of its ranges that both sides have */
};

/* How a part was matched with one on the other side, from the most certain way to the least. */
enum match {
	MATCH_NONE,
	MATCH_OFFSET,
	MATCH_LINE_AND_SHAPE,
	MATCH_SHAPE,
	MATCH_LINE,
};

/* Where a part lies in one build of its function. */
struct part_position {
	uint64_t function_shape; /* equal for equal code, wherever it is linked */
	uint64_t offset, size;
	uint32_t line_key, shape_key; /* 0 if unknown */
	struct source_line line;
	struct source_line own_line; /* the user's, if that one was inlined from a library */
	uint64_t address;
};

/*
 * What a metric is measured on: a block, a branch or a range. Both sides share it if its function
 * is unchanged.
 */
struct code_part {
	/* What its key lacks of its position: see part_position_of(). These are the last run's. */
	uint64_t address;
	uint32_t line_key, shape_key;
	uint32_t source; /* its lines, as a number in `source_keys` */

	/* The next in the list of `last_parts`: a number plus 1, or 0. */
	uint32_t previous;
	/* The matching part on the other side: its number plus 1, or 0. */
	uint32_t partner;
	enum match match;
	uint32_t loop; /* the innermost around it: a part's number plus 1, or 0 */
	double a[SIDE_COUNT], b[SIDE_COUNT]; /* as in struct moments, over all of a side's runs */
};

/* Zeroed, it is empty. */
struct code_index {
	struct string_table names;
	struct key_table subject_keys, part_keys, source_keys;
	ARRAY(struct subject) subjects;
	ARRAY(struct code_part) parts;
};

/*
 * These find or add an item and return its number, or KEY_NONE when memory runs out. The strings
 * are copied.
 */
uint32_t code_index_subject(struct code_index *index, uint32_t event, const char *object,
			    const char *function);
uint32_t code_index_part(struct code_index *index, uint32_t subject, enum metric metric,
			 const struct part_position *position);

/* The same function under another event, or KEY_NONE. `number_plus_1` may be 0 for none. */
uint32_t code_index_under(const struct code_index *index, uint32_t number_plus_1, uint32_t event);

struct part_position part_position_of(const struct code_index *index, const struct code_part *part);

/* Sets `partner` and `match` of a subject's parts. False when memory runs out. */
bool code_index_match(struct code_index *index, uint32_t subject, enum metric metric);

void code_index_free(struct code_index *index);

static inline bool part_is_on(const struct code_part *part, enum side side)
{
	return part->a[side] > 0 || part->b[side] > 0;
}

/* Returns NULL for 0. */
static inline struct code_part *part_numbered(const struct code_index *index,
					      uint32_t number_plus_1)
{
	return number_plus_1 ? &index->parts.items[number_plus_1 - 1] : NULL;
}

#endif
