/* SPDX-License-Identifier: MIT */
#include "analysis/arc_usage.h"

static bool is_uniform(const struct summary *summary)
{
	for (size_t i = 0; i < summary->events.count; i++) {
		const struct event_summary *event = &summary->events.items[i];

		if (event->entries)
			return event->entries == summary->entries && !event->repeated &&
			       event->min_period == event->max_period;
	}
	return true;
}

int arc_usage_open(struct arc_usage *usage, struct batch *batch, bool always_walk,
		   struct pebt_error *err)
{
	static const enum column needed[] = { COLUMN_CONTEXT_EVENT, COLUMN_CONTEXT_HAS,
					      COLUMN_CONTEXT, COLUMN_PERIOD, COLUMN_REPEAT };
	int ret = graph_decode(&usage->decoder, batch, err);

	usage->is_uniform = !always_walk && is_uniform(&batch->summary);
	if (ret < 0)
		return ret;
	if (usage->is_uniform)
		return graph_sum_cycles(&usage->decoder, batch, &usage->cycle_sums, err);
	for (size_t i = 0; i < COUNT_OF(needed) && ret == 0; i++)
		ret = batch_load(batch, needed[i], err);
	return ret < 0 ? ret : graph_walk(&usage->decoder, batch, err);
}

static void add_stack(struct arc_usage *usage, size_t first, size_t depth, uint64_t repeat,
		      uint64_t weight)
{
	const uint32_t *arcs = &usage->decoder.entry_arcs.items[first];
	const uint16_t *cycles = &usage->decoder.entry_cycles.items[first];

	for (size_t i = 0; i < depth; i++) {
		struct usage *arc = &usage->arcs.items[arcs[i]];

		arc->count = saturating_add(arc->count, repeat);
		arc->weight = saturating_add(arc->weight, weight);
		arc->cycles = saturating_add(arc->cycles, saturating_multiply(cycles[i], repeat));
	}
}

bool arc_usage_select(struct arc_usage *usage, const struct batch *batch,
		      const struct event_summary *event)
{
	size_t entry = 0;

	usage->period = max_u64(event->min_period, 1);
	if (usage->is_uniform)
		return true;
	if (!array_reset(&usage->arcs, usage->decoder.graph.arcs.count))
		return false;
	for (size_t row = 0; row < batch_rows(batch, TABLE_SAMPLES); row++) {
		uint64_t context = batch_get(batch, COLUMN_CONTEXT, row);
		uint64_t has = batch_get(batch, COLUMN_CONTEXT_HAS, context);
		uint64_t period = has & PEBT_HAS_PERIOD ? batch_get(batch, COLUMN_PERIOD, row) : 0;
		uint64_t repeat = has & PEBT_HAS_REPEAT ? batch_get(batch, COLUMN_REPEAT, row) : 1;
		size_t depth = batch_get(batch, COLUMN_DEPTH, row);

		if (batch_get(batch, COLUMN_CONTEXT_EVENT, context) == event->event)
			add_stack(usage, entry, depth, repeat,
				  saturating_multiply(max_u64(period, 1), repeat));
		entry += depth;
	}
	return true;
}

void arc_usage_free(struct arc_usage *usage)
{
	graph_decoder_free(&usage->decoder);
	array_free(&usage->cycle_sums);
	array_free(&usage->arcs);
}
