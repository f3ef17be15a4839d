/* SPDX-License-Identifier: MIT */
/* The instructions that one sample shows to have run, oldest first. */
#ifndef ANALYSIS_BLOCKS_PATH_H
#define ANALYSIS_BLOCKS_PATH_H

#include "query/naming/symbolizer.h"

/* An instruction that has been decoded and named, once for all samples. */
struct known_instruction {
	struct symbolized where;
	struct instruction decoded;
	const char *text; /* NULL if its code is not at hand */
};

struct path_step {
	uint64_t address;     /* at run time */
	uint32_t instruction; /* in `known`; KEY_NONE for a gap */
	const char *gap;      /* why a range is left out; completes the phrase "ranges that" */
};

/* Set `symbolizer`, and zero the rest. */
struct path_finder {
	struct symbolizer *symbolizer;
	struct key_table locations;
	ARRAY(struct known_instruction) known;
	ARRAY(struct path_step) steps;
	struct arena arena; /* `arena.failed` records any lack of memory in the finder */
};

/*
 * Sets `steps`. The event's stacks must be of a kind that yields ranges. False when memory runs
 * out.
 */
bool path_find(struct path_finder *finder, const struct pebt_sample *sample,
	       const struct pebt_event *event);

void path_finder_free(struct path_finder *finder);

#endif
