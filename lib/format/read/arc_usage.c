/* SPDX-License-Identifier: MIT */
/* Counts how often one event of a batch used each arc of its graph. */
#include "format/read/batch_counts.h"

#include "base/error.h"
#include "format/read/batch_view.h"

static bool add_weights(struct arc_usage *usage)
{
	const struct batch *batch = usage->batch;
	const uint32_t *ranks = batch->walk.entry_ranks.items;
	uint64_t *weights;

	if (!array_reset(&usage->weights, batch->decoder.graph.arcs.count))
		return false;
	weights = usage->weights.items;
	for (struct sample_cursor at = { 0 }; sample_cursor_next(&at, batch, usage->event->event);)
		for (size_t entry = at.first; entry < at.end; entry++)
			weights[ranks[entry]] = saturating_add(weights[ranks[entry]], at.weight);
	return true;
}

/*
 * Marks the uses of arcs that count. A bit for each use fits in the CPU's cache, where a sum for
 * each arc would not.
 */
static bool choose_uses(struct arc_usage *usage)
{
	const struct batch *batch = usage->batch;
	const uint32_t *uses = batch->walk.entry_uses.items;
	size_t count = batch->walk.entry_uses.count;
	uint64_t *times = NULL;
	uint8_t *bits = NULL;

	if (usage->event->repeated && array_reset(&usage->times, count))
		times = usage->times.items;
	else if (!usage->event->repeated && array_reset(&usage->bits, count / 8 + 2))
		bits = usage->bits.items;
	for (struct sample_cursor at = { 0 };
	     sample_cursor_next(&at, batch, usage->event->event);) {
		for (size_t entry = at.first; bits && entry < at.end; entry++)
			bits[uses[entry] / 8] |= (uint8_t)(1 << uses[entry] % 8);
		for (size_t entry = at.first; times && entry < at.end; entry++)
			times[uses[entry]] = at.repeat;
	}
	usage->chosen = (struct use_weights){ .bits = bits, .times = times };
	return bits || times;
}

int arc_usage_count(struct arc_usage *usage, struct batch *batch, const struct event_summary *event,
		    bool always_walk, struct pebt_error *err)
{
	const struct graph *graph = &batch->decoder.graph;
	bool is_whole =
		!always_walk && event->entries == batch->summary.entries && !event->repeated;
	bool has_one_weight = !always_walk && event->min_period == event->max_period;
	bool may_have_weights = is_whole && !has_one_weight && !batch->kept.count;
	int ret = may_have_weights ? table_reader_load(&batch->reader, COLUMN_ARC_WEIGHT, err) : 0;
	bool walks_for_weights;

	usage->batch = batch;
	usage->event = event;
	usage->chosen = (struct use_weights){ 0 };
	usage->weights.count = 0;
	usage->has_stored_weights =
		may_have_weights && batch->reader.tables.columns[COLUMN_ARC_WEIGHT].count;
	walks_for_weights = !has_one_weight && !usage->has_stored_weights;
	if (ret == 0 && (!is_whole || walks_for_weights))
		ret = batch_load_outline(batch, err);
	if (ret == 0)
		ret = batch_load_stacks(batch,
					!is_whole           ? STACKS_USES
					: walks_for_weights ? STACKS_ENTRIES
							    : STACKS_GRAPH,
					err);
	if (ret < 0)
		return ret;
	if (!array_resize(&usage->sums, graph->arcs.count) || (!is_whole && !choose_uses(usage)) ||
	    (walks_for_weights && !add_weights(usage)))
		return error_no_memory(err);
	return graph_sum_cycles(&batch->decoder, &batch->reader, usage->chosen, usage->sums.items,
				err);
}

void arc_usage_free(struct arc_usage *usage)
{
	array_free(&usage->bits);
	array_free(&usage->times);
	array_free(&usage->sums);
	array_free(&usage->weights);
}
