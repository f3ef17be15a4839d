/* SPDX-License-Identifier: MIT */
/* The rules of the format that are too slow for every reader to check. */

#include "base/error.h"
#include "format/read/records.h"
#include "format/stacks/graph_decoder.h"

static bool is_marked(const struct batch *batch, const struct arc *arc)
{
	return batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_FORWARD_REPEAT;
}

/*
 * Checks the MARK_FORWARD_REPEAT marks. Other readers trust them, since the check needs every
 * stack's run-time addresses.
 */
static bool marks_are_right(struct records *records, const struct batch *batch)
{
	const struct graph *graph = &batch->decoder.graph;
	struct pebt_record record;
	uint64_t end = 0, marked = 0;

	for (records_begin(records, batch); records_next(records, &record);) {
		const struct pebt_sample *sample = record.sample;
		const struct arc *newest;

		if (!sample || !sample->branch_count)
			continue;
		end += sample->branch_count;
		newest = batch_entry_arc(batch, end - 1);
		marked += is_marked(batch, newest);
		if (is_marked(batch, newest) != (newest->source == newest->node + 1 &&
						 sample->branches->to > sample->branches->from))
			return false;
	}
	for (size_t row = 0; row < graph->arcs.count; row++)
		marked -= is_marked(batch, &graph->arcs.items[row]) ? graph->arcs.items[row].count
								    : 0;
	return !marked;
}

int batch_check(struct batch *batch, struct records *records, struct pebt_error *err)
{
	if (!array_reset(&batch->object_numbers, batch->objects.count))
		return error_no_memory(err);
	if (!marks_are_right(records, batch))
		return error_set(err, PEBT_ECORRUPT,
				 "the marks of repeated entries do not fit the stacks");
	return graph_check_sums(&batch->decoder, &batch->reader, err);
}
