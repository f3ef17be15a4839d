/* SPDX-License-Identifier: MIT */
#include "analysis/arc_usage.h"

#include "base/error.h"
#include "base/histograms.h"
#include "base/key_table.h"
#include "format/graph_cycles.h"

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

	usage->always_walk = always_walk;
	usage->is_uniform = !always_walk && is_uniform(&batch->summary);
	if (ret < 0)
		return ret;
	if (usage->is_uniform)
		return graph_sum_cycles(&usage->decoder.graph, batch, &usage->cycle_sums, err);
	for (size_t i = 0; i < COUNT_OF(needed) && ret == 0; i++)
		ret = batch_load(batch, needed[i], err);
	if (ret == 0)
		ret = graph_walk(&usage->walk, &usage->decoder.graph, batch, err);
	return ret < 0 ? ret : graph_walk_cycles(&usage->walk, &usage->decoder.graph, batch, err);
}

/* One sample's entries. Zeroed, it is before the first. */
struct stack {
	size_t row, first, end;
	uint64_t repeat, weight;
};

static bool next_stack(const struct batch *batch, const struct event_summary *event,
		       struct stack *stack)
{
	while (stack->row < batch_rows(batch, TABLE_SAMPLES)) {
		size_t row = stack->row++;
		uint64_t context = batch_get(batch, COLUMN_CONTEXT, row);
		uint64_t has = batch_get(batch, COLUMN_CONTEXT_HAS, context);
		uint64_t period = has & PEBT_HAS_PERIOD ? batch_get(batch, COLUMN_PERIOD, row) : 0;

		stack->first = stack->end;
		stack->end += batch_get(batch, COLUMN_DEPTH, row);
		stack->repeat = has & PEBT_HAS_REPEAT ? batch_get(batch, COLUMN_REPEAT, row) : 1;
		stack->weight = saturating_multiply(max_u64(period, 1), stack->repeat);
		if (batch_get(batch, COLUMN_CONTEXT_EVENT, context) == event->event)
			return true;
	}
	return false;
}

static void add_stack(struct arc_usage *usage, struct stack stack)
{
	const uint32_t *arcs = usage->walk.entry_arcs.items;
	const uint16_t *cycles = usage->walk.entry_cycles.items;

	for (size_t entry = stack.first; entry < stack.end; entry++) {
		struct usage *arc = &usage->arcs.items[arcs[entry]];

		arc->count = saturating_add(arc->count, stack.repeat);
		arc->weight = saturating_add(arc->weight, stack.weight);
		arc->cycles = saturating_add(arc->cycles,
					     saturating_multiply(cycles[entry], stack.repeat));
	}
}

bool arc_usage_select(struct arc_usage *usage, const struct batch *batch,
		      const struct event_summary *event)
{
	usage->period = max_u64(event->min_period, 1);
	if (usage->is_uniform)
		return true;
	if (!array_reset(&usage->arcs, usage->decoder.graph.arcs.count))
		return false;
	for (struct stack stack = { 0 }; next_stack(batch, event, &stack);)
		add_stack(usage, stack);
	return true;
}

/* Gives each distinct pair of arc and cycles, in the high and low half of a key, and its count. */
static bool count_pairs(const struct arc_usage *usage, const struct batch *batch,
			const struct event_summary *event, sort_list *pairs)
{
	struct key_table keys = { 0 };
	bool ok = true;

	for (struct stack stack = { 0 }; ok && next_stack(batch, event, &stack);) {
		for (size_t entry = stack.first; ok && entry < stack.end; entry++) {
			uint16_t cycles = usage->walk.entry_cycles.items[entry];
			uint64_t key = pack_pair(usage->walk.entry_arcs.items[entry], cycles);
			uint32_t number;

			if (!cycles)
				continue;
			number = key_table_add_words(&keys, &key, 1);
			ok = number != KEY_NONE && array_extend(pairs, number + 1);
			if (ok)
				pairs->items[number] = (struct sort_item){
					key,
					saturating_add(pairs->items[number].value, stack.repeat)
				};
		}
	}
	key_table_free(&keys);
	return ok;
}

static bool bin_walked_cycles(struct arc_usage *usage, const struct batch *batch,
			      const struct event_summary *event)
{
	sort_list pairs = { 0 };
	bool ok = count_pairs(usage, batch, event, &pairs) &&
		  sort_items(pairs.items, pairs.count) &&
		  array_resize(&usage->bin_ends, usage->decoder.graph.arcs.count);

	for (size_t arc = 0, next = 0; ok && arc < usage->bin_ends.count; arc++) {
		for (; next < pairs.count && pairs.items[next].key >> 32 == arc; next++)
			bins_put(&usage->bins, (uint32_t)pairs.items[next].key,
				 pairs.items[next].value);
		usage->bin_ends.items[arc] = (uint32_t)usage->bins.size;
	}
	array_free(&pairs);
	return ok && !usage->bins.failed;
}

int arc_usage_bin_cycles(struct arc_usage *usage, struct batch *batch,
			 const struct event_summary *event, struct pebt_error *err)
{
	buffer_clear(&usage->bins);
	/* Periods play no part here, so they may vary. */
	if (!usage->always_walk && event->entries == batch->summary.entries && !event->repeated)
		return graph_bin_cycles(&usage->decoder.graph, batch, &usage->bins,
					&usage->bin_ends, err);
	return bin_walked_cycles(usage, batch, event) ? 0 : error_no_memory(err);
}

void arc_usage_free(struct arc_usage *usage)
{
	graph_decoder_free(&usage->decoder);
	graph_walk_free(&usage->walk);
	array_free(&usage->cycle_sums);
	array_free(&usage->arcs);
	buffer_free(&usage->bins);
	array_free(&usage->bin_ends);
}
