/* SPDX-License-Identifier: MIT */
/* Maps the counted ranges onto basic blocks: how often each block ran, for each kind of event. */
#ifndef ANALYSIS_BLOCKS_BLOCK_COUNTS_H
#define ANALYSIS_BLOCKS_BLOCK_COUNTS_H

#include "analysis/blocks/flow_graph.h"
#include "query/counts/branch_counts.h"
#include "query/naming/symbolizer.h"

/* A sound range: one that the code could really have executed. */
struct sound_range {
	uint32_t number; /* in the range table */
	struct block_range blocks;
};

/*
 * Counted over all entries with one source, including those that end no range, such as each stack's
 * oldest.
 */
struct source_predictions {
	uint64_t mispredicts, predictions;
};

/* Blocks that ran one after another: a single one, or a whole range. */
struct counted_blocks {
	const struct flow_graph *graph;
	uint32_t event_kind;
	struct block_range blocks;
	/* The ranges that end at its last branch, as a slice of `block_counts.sound`. */
	uint32_t first_exit, exit_count;
	uint64_t count, weight;
	struct source_predictions source; /* of a block's last branch; zero for a range */
};

typedef ARRAY(struct counted_blocks) counted_blocks_list;

struct kind_results {
	struct range_totals ranges;
	uint64_t observed;            /* ranges in blocks that were split without their code */
	double executions_per_weight; /* 0 if it cannot be estimated from this event */
};

/* Limits the work to the blocks at a few locations. Other blocks may then be counted too low. */
struct block_focus {
	bool (*holds_location)(const void *context, uint32_t event_kind, struct location start,
			       uint64_t size);
	const void *context;
};

/* Set `counts`, `symbolizer` and optionally `focus`, and zero the rest. */
struct block_counts {
	const struct branch_counts *counts;
	struct symbolizer *symbolizer;
	struct block_focus focus;

	uint64_t reach;                  /* the length of the longest range that is counted */
	ARRAY(struct flow_graph) graphs; /* by location_space() */
	ARRAY(struct sound_range) sound;
	counted_blocks_list blocks; /* those that ran; by event and object, and then by address */
	ARRAY(struct kind_results) kinds;

	/* For block_counts_find(). An area is the blocks of one event in one object. */
	struct key_table area_keys;
	ARRAY(struct index_range) areas;
	u64_array starts;
};

/* These give false when memory runs out. */
bool block_counts_make(struct block_counts *blocks);

/* Lists the distinct ranges. */
bool block_counts_list_ranges(const struct block_counts *blocks, counted_blocks_list *ranges);

void block_counts_free(struct block_counts *blocks);

/* The number of the executed block that holds an address, or KEY_NONE. */
uint32_t block_counts_find(const struct block_counts *blocks, uint32_t event_kind, uint32_t space,
			   uint64_t address);

/* Whether the next executed block starts where this one ends. */
bool block_counts_are_adjacent(const struct block_counts *blocks, uint32_t block);

/* The last of the blocks, or the only one. */
static inline const struct block *block_of(const struct counted_blocks *counted)
{
	return &counted->graph->blocks.items[counted->blocks.last];
}

/* The work that a block did. One without its code counts as one instruction. */
static inline uint64_t instructions_run(const struct counted_blocks *block)
{
	return saturating_multiply(block->weight, max_u64(block_of(block)->instructions, 1));
}

static inline const struct range *sound_range_of(const struct block_counts *blocks, size_t sound)
{
	return &blocks->counts->ranges.ranges.items[blocks->sound.items[sound].number];
}

/* The number of instructions, or 0 if some of the code is unavailable. */
uint64_t counted_blocks_instructions(const struct counted_blocks *counted);

struct span counted_blocks_span(const struct counted_blocks *counted);

#endif
