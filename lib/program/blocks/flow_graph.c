/* SPDX-License-Identifier: MIT */
#include "program/blocks/flow_graph.h"

#include "base/numbers.h"

const struct block *flow_graph_find(const struct flow_graph *graph, uint64_t address, size_t *hint)
{
	*hint = spans_after_from(&graph->blocks, address, *hint);
	return *hint && span_holds(graph->blocks.items[*hint - 1].span, address)
		       ? &graph->blocks.items[*hint - 1]
		       : NULL;
}

/*
 * Lists the cuts: addresses outside decoded code at which a block starts. A cut that follows a
 * branch has that branch's type plus 1 as its value.
 */
static bool find_cuts(const struct flow_graph *graph, sort_list *cuts)
{
	const struct branch_ends *ends = &graph->ends;
	bool ok = true;

	for (size_t i = 0, hint = 0; ok && i < ends->sources.count; i++) {
		struct sort_item source = ends->sources.items[i];

		if (!flow_graph_find(graph, source.key, &hint))
			ok = array_append(
				cuts, ((struct sort_item){ .key = source.key + graph->least_length,
							   .value = source.value + 1 }));
	}
	for (size_t i = 0, hint = 0; ok && i < ends->targets.count; i++)
		if (!flow_graph_find(graph, ends->targets.items[i].key, &hint))
			ok = array_append(cuts,
					  ((struct sort_item){ .key = ends->targets.items[i].key,
							       .value = 0 }));
	return ok && sort_items(cuts->items, cuts->count);
}

static bool could_be_block(const struct flow_graph *graph, struct span span)
{
	size_t next = spans_after(&graph->blocks, span.address);

	return span.size >= graph->least_length &&
	       span.size <= MAX_RANGE_SIZE + (uint64_t)graph->least_length &&
	       !spans_find(&graph->blocks, span.address) &&
	       (next == graph->blocks.count ||
		!span_holds(span, graph->blocks.items[next].span.address)) &&
	       dso_function(graph->dso, span.address) ==
		       dso_function(graph->dso, span_end(span) - 1);
}

/* Where the code is unavailable, blocks are split only at the branches that were seen taken. */
static bool add_observed_blocks(struct flow_graph *graph)
{
	block_list observed = { 0 };
	sort_list cuts = { 0 };
	bool ok = find_cuts(graph, &cuts);

	for (size_t i = 1; ok && i < cuts.count; i++) {
		struct sort_item cut = cuts.items[i];
		struct block block = { .span = { .address = cuts.items[i - 1].key,
						 .size = cut.key - cuts.items[i - 1].key },
				       .last_length = graph->least_length,
				       .type = cut.value ? (uint8_t)(cut.value - 1)
							 : BRANCH_UNKNOWN,
				       .may_branch = cut.value };

		block.may_fall_through = block.type < BRANCH_JUMP || block.type > BRANCH_RETURN;
		if (could_be_block(graph, block.span))
			ok = array_append(&observed, block);
	}
	ok = ok && (!observed.count ||
		    (array_append_all(&graph->blocks, &observed) && spans_sort(&graph->blocks)));
	array_free(&observed);
	array_free(&cuts);
	return ok;
}

static void free_ends(struct branch_ends *ends)
{
	array_free(&ends->sources);
	array_free(&ends->targets);
}

bool flow_graph_build(struct flow_graph *graph, unsigned threads)
{
	struct branch_ends *ends = &graph->ends;
	struct head_cache decoder = { 0 };
	bool ok = sort_items(ends->sources.items, ends->sources.count) &&
		  sort_items(ends->targets.items, ends->targets.count) &&
		  decode_blocks(graph->dso, &decoder, ends, threads, &graph->blocks) &&
		  add_observed_blocks(graph);

	head_cache_free(&decoder);

	free_ends(ends);
	return ok;
}

static enum range_fault check_end(const struct flow_graph *graph, const struct block *last,
				  const struct claimed_range *range)
{
	if (!last)
		return RANGE_PASSES_UNKNOWN;
	if (!last->may_branch || block_last_address(last) != range->end)
		return RANGE_ENDS_AT_NO_BRANCH;
	if (last->is_direct && !(range->target_is_inside && range->target == last->target) &&
	    !dso_is_patched(graph->dso))
		return RANGE_WRONG_TARGET;
	return RANGE_SOUND;
}

enum range_fault flow_graph_follow(const struct flow_graph *graph,
				   const struct claimed_range *range, size_t *hint,
				   struct block_range *blocks)
{
	const struct block *last = flow_graph_find(graph, range->end, hint), *first = last;
	enum range_fault fault = check_end(graph, last, range);

	if (fault || !last)
		return fault;
	for (; first->span.address > range->start; first--) {
		if (first == graph->blocks.items || span_end(first[-1].span) != first->span.address)
			return RANGE_PASSES_UNKNOWN;
		if (!first[-1].may_fall_through)
			return RANGE_PASSES_JUMP;
	}
	/* glibc jumps over a lock prefix when there is only one thread. */
	if (range->start - first->span.address > first->starts_with_lock)
		return range->resumes ? RANGE_RESUMES : RANGE_STARTS_INSIDE;
	*blocks = (struct block_range){ .first = (uint32_t)(first - graph->blocks.items),
					.last = (uint32_t)(last - graph->blocks.items) };
	return RANGE_SOUND;
}

void flow_graph_free(struct flow_graph *graph)
{
	free_ends(&graph->ends);
	array_free(&graph->blocks);
}
