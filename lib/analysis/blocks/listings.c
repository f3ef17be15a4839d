/* SPDX-License-Identifier: MIT */
/* Whole functions, with the code that never ran, for disassembly and for control-flow graphs. */
#include "analysis/blocks/blocks.h"

/* The executed blocks of one function. */
struct function_run {
	const struct counted_blocks *first, *end;
	const struct symbol *symbol;
	struct span span;
	uint64_t weight; /* the sum of each block's weight times its instructions */
};

/* The function of the block `first`. With no symbol, it extends over adjacent executed blocks. */
static struct function_run function_at(const struct block_counts *counts,
				       const struct counted_blocks *first)
{
	const struct counted_blocks *limit = counts->blocks.items + counts->blocks.count;
	struct function_run function = { .first = first,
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

static bool add_listing(const struct function_run *function, listing_list *listings)
{
	const struct flow_graph *graph = function->first->graph;
	const struct counted_blocks *executed = function->first;
	uint32_t block = executed->blocks.first;
	struct listing *listing;

	if (!array_append(listings,
			  ((struct listing){
				  .event_kind = executed->event_kind,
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
	for (struct function_run function = { .end = counts->blocks.items };
	     counts->blocks.count && function.end != counts->blocks.items + counts->blocks.count;) {
		function = function_at(counts, function.end);
		if (symbolizer_is_named(counts->symbolizer, function.symbol, function.span, name) &&
		    !add_listing(&function, listings))
			return false;
	}
	return true;
}

bool listings_find_heaviest(const struct block_counts *counts, listing_list *listings)
{
	const struct counted_blocks *blocks = counts->blocks.items;
	struct function_run heaviest = { 0 };

	for (size_t first = 0;
	     first < counts->blocks.count && blocks[first].event_kind == blocks->event_kind;) {
		struct function_run function = function_at(counts, &blocks[first]);
		struct symbolized start =
			symbolize_in(blocks[first].graph->dso, function.span.address);

		if ((!heaviest.first || function.weight > heaviest.weight) &&
		    symbolizer_shows(counts->symbolizer, &start, function.span.size))
			heaviest = function;
		first = (size_t)(function.end - blocks);
	}
	return !heaviest.first || add_listing(&heaviest, listings);
}

bool listings_find_sampled(const struct block_counts *counts, const char *name,
			   listing_list *listings)
{
	const struct branch_table *ips = &counts->counts->ips;
	struct key_table keys = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < branch_table_count(ips); i++) {
		const struct branch ip = branch_table_branch(ips, i);
		const struct tally tally = branch_table_tally(ips, i);
		const struct symbolized where = symbolize(counts->symbolizer, ip.from);
		const uint64_t key[] = { (uintptr_t)where.symbol, ip.event_kind };
		struct listing *listing;
		uint32_t number;

		if (!where.dso || !where.symbol ||
		    !symbolized_is_in(counts->symbolizer, &where, name))
			continue;
		number = key_table_add(&keys, &key);
		ok = number != KEY_NONE && array_extend(listings, number + 1);
		if (!ok)
			break;
		listing = &listings->items[number];
		listing->start = symbolize_in(where.dso, where.symbol->span.address);
		listing->event_kind = ip.event_kind;
		listing->heaviest = max_u64(listing->heaviest, tally.weight);
		tally_add(&listing->total, &tally);
		ok = array_append(&listing->ips,
				  ((struct sort_item){ .key = where.address, .value = i }));
	}
	array_each (listing, listings)
		ok = ok && sort_items(listing->ips.items, listing->ips.count);
	key_table_free(&keys);
	return ok;
}

void listings_free(listing_list *listings)
{
	array_each (listing, listings) {
		array_free(&listing->blocks);
		array_free(&listing->ips);
	}
	array_free(listings);
}
