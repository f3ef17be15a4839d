/* SPDX-License-Identifier: MIT */
#include "analysis/blocks/listings.h"

/* The executed blocks of one function. */
struct function {
	const struct counted_blocks *first, *end;
	const struct symbol *symbol;
	struct span span;
	uint64_t weight; /* the sum of each block's weight times its instructions */
};

/* The function of the block `first`. With no symbol, it extends over adjacent executed blocks. */
static struct function function_at(const struct block_counts *counts,
				   const struct counted_blocks *first)
{
	const struct counted_blocks *limit = counts->blocks.items + counts->blocks.count;
	struct function function = { .first = first,
				     .end = first,
				     .span.address = counted_blocks_span(first).address };

	function.symbol = dso_function(first->graph->dso, function.span.address);
	if (function.symbol)
		function.span = function.symbol->span;
	for (; function.end < limit && function.end->graph == first->graph &&
	       function.end->event_kind == first->event_kind;
	     function.end++) {
		struct span next = counted_blocks_span(function.end);

		if (function.symbol ? !span_holds(function.span, next.address)
				    : next.address != span_end(function.span) ||
					      dso_function(first->graph->dso, next.address))
			break;
		function.span.size += function.symbol ? 0 : next.size;
		function.weight = saturating_add(function.weight, instructions_run(function.end));
	}
	return function;
}

static bool add_listing(const struct function *function, listing_list *listings)
{
	const struct flow_graph *graph = function->first->graph;
	const struct counted_blocks *executed = function->first;
	uint32_t block = executed->blocks.first;
	struct listing *listing;

	if (!array_append(listings,
			  ((struct listing){
				  .start = symbolize_in(graph->dso, function->span.address) })))
		return false;
	listing = &listings->items[listings->count - 1];
	while (block && span_holds(function->span, graph->blocks.items[block - 1].span.address))
		block--;
	for (; block < graph->blocks.count &&
	       span_holds(function->span, graph->blocks.items[block].span.address);
	     block++) {
		struct counted_blocks row = { .graph = graph,
					      .event_kind = function->first->event_kind,
					      .blocks = { .first = block, .last = block } };

		if (executed < function->end && executed->blocks.first == block)
			row = *executed++;
		listing->heaviest = max_u64(listing->heaviest, row.weight);
		if (!array_append(&listing->blocks, row))
			return false;
	}
	return true;
}

bool listings_find(const struct block_counts *counts, const char *name, listing_list *listings)
{
	for (struct function function = { .end = counts->blocks.items };
	     counts->blocks.count && function.end != counts->blocks.items + counts->blocks.count;) {
		function = function_at(counts, function.end);
		if (symbolizer_is_named(counts->symbolizer, function.symbol, function.span, name) &&
		    !add_listing(&function, listings))
			return false;
	}
	return true;
}

bool listings_find_heaviest(const struct block_counts *counts, size_t most, listing_list *listings)
{
	const struct counted_blocks *blocks = counts->blocks.items;
	sort_list order = { 0 };
	bool ok = true;

	for (size_t first = 0; ok && first < counts->blocks.count &&
			       blocks[first].event_kind == blocks->event_kind;) {
		struct function function = function_at(counts, &blocks[first]);
		struct symbolized start =
			symbolize_in(blocks[first].graph->dso, function.span.address);

		if (symbolizer_shows(counts->symbolizer, &start, function.span.size))
			ok = array_append(&order, ((struct sort_item){ .key = ~function.weight,
								       .value = first }));
		first = (size_t)(function.end - blocks);
	}
	ok = ok && sort_items(order.items, order.count);
	for (size_t i = 0; ok && i < min_u64(order.count, most); i++) {
		struct function function = function_at(counts, &blocks[order.items[i].value]);

		ok = add_listing(&function, listings);
	}
	array_free(&order);
	return ok;
}

void listings_free(listing_list *listings)
{
	for (size_t i = 0; i < listings->count; i++)
		array_free(&listings->items[i].blocks);
	array_free(listings);
}
