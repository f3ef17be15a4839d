/* SPDX-License-Identifier: MIT */
#include "edit/verify.h"

#include "base/error.h"
#include "format/graph_cycles.h"
#include "format/records.h"

static bool is_marked(const struct batch *batch, const struct arc *arc)
{
	return batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_FORWARD_REPEAT;
}

/* Other readers trust these marks, since checking them takes every stack's run-time addresses. */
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

static int check_batch(struct batch *batch, void *state, const void *settings,
		       struct pebt_error *err)
{
	int ret = records_task.run(batch, state, settings, err);

	if (ret == 0 && !array_reset(&batch->object_numbers, batch->objects.count))
		return error_no_memory(err);
	if (ret == 0 && !marks_are_right(state, batch))
		return error_set(err, PEBT_ECORRUPT,
				 "the marks of repeated entries do not fit the stacks");
	return ret < 0 ? ret : graph_check_sums(&batch->decoder.graph, batch, err);
}

int verify_inputs(struct inputs *inputs, uint64_t *samples, struct pebt_error *err)
{
	struct scan_task task = records_task;
	struct scan_item item;
	int ret;

	task.run = check_batch;
	inputs->settings.task = &task;
	*samples = 0;
	while ((ret = inputs_next(inputs, &item, err)) > 0)
		*samples += item.batch ? item.batch->summary.samples : 0;
	inputs_stop(inputs);
	inputs->settings.task = NULL;
	return ret;
}
