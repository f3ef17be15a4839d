/* SPDX-License-Identifier: MIT */
/* The counted blocks of a page's functions, and their edges. */
#ifndef RENDER_PAGE_DATA_FLOW_H
#define RENDER_PAGE_DATA_FLOW_H

#include "analysis/blocks/blocks.h"
#include "analysis/samples/event_survey.h"
#include "program/loops/loops.h"
#include "render/page/data/places.h"

/* What one function did under one kind of event. */
struct function_flow {
	uint64_t instructions_run;
	uint64_t mispredicts, predictions;
	uint64_t cycles[POWER_BINS]; /* from one taken branch to the next */
	bool has_run;
};

/* Set all above `blocks`, and zero the rest. */
struct page_flow {
	struct places *places;
	const struct block_counts *counts;
	const struct loops *loops;
	struct result_table blocks, edges, cycles, totals;
	ARRAY(struct function_flow) kinds; /* of the function that is being added */
	struct block_row row;
	sort_list bins;
};

/* Adds an executed block, by its number. False when memory runs out. */
bool page_flow_add(struct page_flow *flow, uint32_t function, uint32_t block);

/* Call after the last block of each function. */
void page_flow_end_function(struct page_flow *flow, uint32_t function);

/* Writes the tables of the functions that were added since the last call. */
void page_flow_put(struct page_flow *flow, struct json *json);

/* Writes the totals of all the functions, and frees it. */
void page_flow_finish(struct page_flow *flow, struct json *json);

#endif
