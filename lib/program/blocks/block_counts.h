/* SPDX-License-Identifier: MIT */
/* Maps the counted ranges onto basic blocks: how often each block ran, for each kind of event. */
#ifndef PROGRAM_BLOCKS_BLOCK_COUNTS_H
#define PROGRAM_BLOCKS_BLOCK_COUNTS_H

#include "model/tally.h"
#include "program/blocks/flow_graph.h"
#include "query/counts/branch_counts.h"
#include "query/naming/symbolizer.h"

/* How often something was seen. Ratios are of weights, since a period may vary. */

struct flow_count {
	uint64_t count, weight;
};

static inline struct flow_count flow_count_of(const struct tally *tally)
{
	return (struct flow_count){ .count = tally->count, .weight = tally->weight };
}

static inline void flow_count_add(struct flow_count *sum, struct flow_count more)
{
	sum->count = saturating_add(sum->count, more.count);
	sum->weight = saturating_add(sum->weight, more.weight);
}

/* A sound range: one that the code could really have executed. */
struct sound_range {
	uint32_t number; /* in the range table */
	struct block_range blocks;
};

/* Blocks that ran one after another: a single one, or a whole range. */
struct counted_blocks {
	const struct flow_graph *graph;
	uint32_t event_kind;
	struct block_range blocks;
	/* The ranges that end at its last branch, as a slice of `block_counts.sound`. */
	uint32_t first_exit, exit_count;
	uint32_t last_branch; /* that starts at a block's end, plus 1; 0 for a range */
	uint64_t count, weight;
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

/* What one event has in one object: slices of `sound` and of `blocks`. */
struct block_area {
	struct index_range ranges, blocks;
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
	u32_array earlier_branches; /* by branch: another with its source, plus 1, or 0 */

	/* For block_counts_find(). */
	struct key_table area_keys;
	ARRAY(struct block_area) areas;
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

/*
 * The sum of the entries that start at a block's end and have a prediction. It includes those that
 * end no range, such as each stack's oldest, so that every command shows one rate for a branch.
 */
struct tally block_counts_source_tally(const struct block_counts *blocks,
				       const struct counted_blocks *counted);

/* Whether the next executed block starts where this one ends. */
bool block_counts_are_adjacent(const struct block_counts *blocks, uint32_t block);

/* The last of the blocks, or the only one. */
static inline const struct block *block_of(const struct counted_blocks *counted)
{
	return &counted->graph->blocks.items[counted->blocks.last];
}

static inline struct symbolized counted_blocks_start(const struct counted_blocks *counted)
{
	return symbolize_in(counted->graph->dso,
			    counted->graph->blocks.items[counted->blocks.first].span.address);
}

/* The work that a block did. */
static inline uint64_t instructions_run(const struct counted_blocks *block)
{
	return saturating_multiply(block->weight, block_length(block_of(block)));
}

static inline struct range sound_range_of(const struct block_counts *blocks, size_t sound)
{
	return range_table_range(&blocks->counts->ranges, blocks->sound.items[sound].number);
}

/* A taken branch that ends a block, with the sum of the ranges that it ends. */
struct block_edge {
	uint32_t branch;
	struct tally tally;
};

typedef ARRAY(struct block_edge) block_edge_list;

/* Sets `edges` to a block's, by branch. False when memory runs out. */
bool counted_blocks_edges(const struct block_counts *blocks, const struct counted_blocks *counted,
			  block_edge_list *edges);

/* The sum of those. */
struct tally counted_blocks_taken(const struct block_counts *blocks,
				  const struct counted_blocks *counted);

/* The number of instructions, or 0 if some of the code is unavailable. */
uint64_t counted_blocks_instructions(const struct counted_blocks *counted);

struct span counted_blocks_span(const struct counted_blocks *counted);

/* How often they ran, or 0 if their event allows no estimate. */
uint64_t counted_blocks_executions(const struct block_counts *blocks,
				   const struct counted_blocks *counted);

/* Whether they lie in the code that the selection names. */
bool counted_blocks_are_shown(const struct block_counts *blocks,
			      const struct counted_blocks *counted);

void note_attribution(const struct notes *notes, const struct branch_counts *counts);

/* `advice` ends each note. */
void note_artefacts(const struct notes *notes, const uint64_t counts[ARTEFACT_COUNT],
		    const char *advice);
void note_range_faults(const struct notes *notes, const struct range_totals *ranges);
void note_blocks(const struct notes *notes, const struct block_counts *blocks);

#endif
