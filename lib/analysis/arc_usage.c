/* SPDX-License-Identifier: MIT */
#include "analysis/arc_usage.h"

#include "analysis/stacks.h"
#include "base/error.h"
#include "base/histograms.h"
#include "format/graph_cycles.h"

struct timed_use {
	uint32_t cycles, row;
};

typedef ARRAY(struct timed_use) use_list;

static ALWAYS_INLINE bool next_stack(const struct arc_usage *usage, struct stack *stack)
{
	return stack_next(stack, usage->batch, usage->event->event);
}

static void add_weights(struct arc_usage *usage)
{
	const uint32_t *ranks = usage->batch->walk.entry_ranks.items;
	uint64_t *weights = usage->weights.items;

	for (struct stack stack = { 0 }; next_stack(usage, &stack);)
		for (size_t entry = stack.first; entry < stack.end; entry++)
			weights[ranks[entry]] = saturating_add(weights[ranks[entry]], stack.weight);
}

static void add_stacks(struct arc_usage *usage)
{
	const uint32_t *ranks = usage->batch->walk.entry_ranks.items;
	const uint16_t *cycles = usage->batch->walk.entry_cycles.items;
	struct usage *arcs = usage->arcs.items;

	for (struct stack stack = { 0 }; next_stack(usage, &stack);) {
		for (size_t entry = stack.first; entry < stack.end; entry++) {
			struct usage *arc = &arcs[ranks[entry]];

			arc->count = saturating_add(arc->count, stack.repeat);
			arc->weight = saturating_add(arc->weight, stack.weight);
			arc->cycles = saturating_add(
				arc->cycles, saturating_multiply(cycles[entry], stack.repeat));
		}
	}
}

static int load_stacks(struct batch *batch, enum stack_detail detail, struct pebt_error *err)
{
	static const enum column needed[] = { COLUMN_CONTEXT_EVENT, COLUMN_CONTEXT_HAS,
					      COLUMN_CONTEXT, COLUMN_PERIOD, COLUMN_REPEAT };
	int ret = batch_load_stacks(batch, detail, err);

	for (size_t i = 0; detail > STACKS_GRAPH && i < COUNT_OF(needed) && ret == 0; i++)
		ret = batch_load(batch, needed[i], err);
	return ret;
}

int arc_usage_count(struct arc_usage *usage, struct batch *batch, const struct event_summary *event,
		    bool always_walk, struct pebt_error *err)
{
	const struct graph *graph = &batch->decoder.graph;
	int ret;

	usage->batch = batch;
	usage->event = event;
	usage->is_whole =
		!always_walk && event->entries == batch->summary.entries && !event->repeated;
	usage->is_uniform = usage->is_whole && event->min_period == event->max_period;
	ret = load_stacks(batch,
			  usage->is_uniform ? STACKS_GRAPH
			  : usage->is_whole ? STACKS_ENTRIES
					    : STACKS_CYCLES,
			  err);
	if (ret == 0 && usage->is_whole)
		ret = graph_sum_cycles(graph, batch, &usage->cycle_sums, err);
	if (ret < 0 || usage->is_uniform)
		return ret;
	if (usage->is_whole ? !array_reset(&usage->weights, graph->arcs.count)
			    : !array_reset(&usage->arcs, graph->arcs.count))
		return error_no_memory(err);
	(usage->is_whole ? add_weights : add_stacks)(usage);
	return 0;
}

/* Lists each timed entry's cycles and sample, arc after arc, and sets by rank where each ends. */
static bool group_cycles(const struct arc_usage *usage, use_list *uses, u32_array *ends)
{
	const struct graph_walk *walk = &usage->batch->walk;
	const struct graph *graph = &usage->batch->decoder.graph;
	uint32_t total = 0;

	if (!array_reset(ends, graph->arcs.count))
		return false;
	for (struct stack stack = { 0 }; next_stack(usage, &stack);)
		for (size_t entry = stack.first; entry < stack.end; entry++)
			ends->items[walk->entry_ranks.items[entry]] +=
				walk->entry_cycles.items[entry] > 0;
	for (size_t arc = 0; arc < graph->arcs.count; arc++) {
		uint32_t *end = &ends->items[walk->ranks.items[arc]], count = *end;

		*end = total;
		total += count;
	}
	if (!array_resize(uses, total))
		return false;
	for (struct stack stack = { 0 }; next_stack(usage, &stack);)
		for (size_t entry = stack.first; entry < stack.end; entry++)
			if (walk->entry_cycles.items[entry])
				uses->items[ends->items[walk->entry_ranks.items[entry]]++] =
					(struct timed_use){ walk->entry_cycles.items[entry],
							    (uint32_t)stack.row };
	return true;
}

/* `counts` is by cycles, and all zeros before and after. */
static void put_bins(struct arc_usage *usage, const struct timed_use *uses, size_t count,
		     uint64_t *counts)
{
	const struct batch *batch = usage->batch;

	for (size_t i = 0; i < count; i++) {
		bool repeats =
			usage->event->repeated &&
			batch_context(batch, COLUMN_CONTEXT_HAS, uses[i].row) & PEBT_HAS_REPEAT;

		counts[uses[i].cycles] =
			saturating_add(counts[uses[i].cycles],
				       repeats ? batch_get(batch, COLUMN_REPEAT, uses[i].row) : 1);
	}
	for (size_t i = 0; i < count; i++) {
		if (counts[uses[i].cycles])
			bins_put(&usage->bins, uses[i].cycles, counts[uses[i].cycles]);
		counts[uses[i].cycles] = 0;
	}
}

static bool bin_walked_cycles(struct arc_usage *usage)
{
	const u32_array *ranks = &usage->batch->walk.ranks;
	use_list uses = { 0 };
	u64_array counts = { 0 };
	u32_array ends = { 0 };
	bool ok = group_cycles(usage, &uses, &ends) && array_reset(&counts, UINT16_MAX + 1) &&
		  array_resize(&usage->bin_ends, ranks->count);

	for (size_t arc = 0, first = 0; ok && arc < ranks->count; arc++) {
		size_t end = ends.items[ranks->items[arc]];

		put_bins(usage, &uses.items[first], end - first, counts.items);
		usage->bin_ends.items[arc] = (uint32_t)usage->bins.size;
		first = end;
	}
	array_free(&uses);
	array_free(&counts);
	array_free(&ends);
	return ok && !usage->bins.failed;
}

int arc_usage_bin_cycles(struct arc_usage *usage, struct pebt_error *err)
{
	buffer_clear(&usage->bins);
	if (usage->is_whole)
		return graph_bin_cycles(&usage->batch->decoder.graph, usage->batch, &usage->bins,
					&usage->bin_ends, err);
	return bin_walked_cycles(usage) ? 0 : error_no_memory(err);
}

void arc_usage_free(struct arc_usage *usage)
{
	array_free(&usage->cycle_sums);
	array_free(&usage->weights);
	array_free(&usage->arcs);
	buffer_free(&usage->bins);
	array_free(&usage->bin_ends);
}
