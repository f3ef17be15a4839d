/* SPDX-License-Identifier: MIT */
/* The code of every function that was seen, in packs, so that opening one unpacks little else. */
#include "render/page/data/contents.h"

#include "render/page/data/disassembly.h"
#include "render/page/data/flow.h"

enum {
	/* Functions are whole, the hottest first, until the page has this many instructions. */
	WHOLE_INSTRUCTIONS = 100000,
	INSTRUCTIONS_IN_A_PACK = 20000,
};

struct packing {
	struct parts *parts;
	struct places *places;
	ARRAY(struct landmark) landmarks;
	struct disassembly disassembly;
	struct page_flow flow;
	uint32_t pack;
	size_t packed; /* instructions, in the packs before it */
};

static int compare_landmarks(const void *a_item, const void *b_item)
{
	const struct landmark *a = a_item, *b = b_item;
	int order = compare_u64(a->function, b->function);

	if (!order)
		order = compare_u64(a->span.address, b->span.address);
	if (!order)
		order = compare_u64(b->span.size, a->span.size);
	return order ? order : compare_u64(a->block, b->block);
}

static bool add_block(struct packing *packing, const struct block_counts *blocks, uint32_t number)
{
	const struct counted_blocks *counted = &blocks->blocks.items[number];
	struct span span = counted_blocks_span(counted);
	struct symbolized start = symbolize_in(counted->graph->dso, span.address);
	uint32_t function = places_function(packing->places, &start);
	uint64_t *heat;

	if (function == KEY_NONE)
		return false;
	heat = &packing->places->functions.items[function].heat;
	*heat = saturating_add(*heat, counted->count);
	return !symbolizer_shows(blocks->symbolizer, &start, span.size) ||
	       array_append(&packing->landmarks, ((struct landmark){ .dso = start.dso,
								     .span = span,
								     .function = function,
								     .block = number,
								     .starts_instruction = true }));
}

static bool find_landmarks(struct packing *packing, const struct block_counts *blocks)
{
	if (!array_reserve(&packing->landmarks, blocks->blocks.count + packing->places->all.count))
		return false;
	array_each (place, &packing->places->all)
		packing->landmarks.items[packing->landmarks.count++] =
			(struct landmark){ .dso = place->dso,
					   .span = { .address = place->address, .size = 1 },
					   .function = place->function,
					   .block = KEY_NONE,
					   .starts_instruction = place->starts_instruction };
	for (uint32_t number = 0; number < blocks->blocks.count; number++)
		if (!add_block(packing, blocks, number))
			return false;
	array_sort(&packing->landmarks, compare_landmarks);
	return !packing->places->failed;
}

/* Gives the first landmark of each function, the hottest function first. */
static bool order_by_heat(const struct packing *packing, sort_list *order)
{
	const struct landmark *landmarks = packing->landmarks.items;

	for (size_t i = 0; i < packing->landmarks.count; i++)
		if ((!i || landmarks[i].function != landmarks[i - 1].function) &&
		    !array_append(order,
				  ((struct sort_item){ .key = ~packing->places->functions
								       .items[landmarks[i].function]
								       .heat,
						       .value = i })))
			return false;
	return sort_items(order->items, order->count);
}

static void end_pack(struct packing *packing)
{
	struct json *json = part_begin(packing->parts);

	disassembly_put(&packing->disassembly, json);
	page_flow_put(&packing->flow, json);
	part_end(packing->parts, "code-%u", packing->pack++);
	packing->packed = packing->disassembly.listed;
}

static bool add_function(struct packing *packing, const struct landmark *first, bool has_all_code)
{
	const struct landmark *end = first,
			      *limit = packing->landmarks.items + packing->landmarks.count;

	if (packing->disassembly.listed - packing->packed >= INSTRUCTIONS_IN_A_PACK)
		end_pack(packing);
	for (; end < limit && end->function == first->function; end++)
		if (end->block != KEY_NONE &&
		    !page_flow_add(&packing->flow, end->function, end->block))
			return false;
	page_flow_end_function(&packing->flow, first->function);
	disassembly_add(&packing->disassembly, first, end,
			has_all_code || packing->disassembly.listed < WHOLE_INSTRUCTIONS);
	packing->places->functions.items[first->function].pack = packing->pack;
	return true;
}

void code_put(struct parts *parts, struct places *places, const struct block_counts *blocks,
	      const struct loops *loops, bool has_all_code)
{
	struct packing packing = { .parts = parts,
				   .places = places,
				   .disassembly.places = places,
				   .flow = { .places = places, .counts = blocks, .loops = loops } };
	sort_list order = { 0 };
	bool ok = find_landmarks(&packing, blocks) && order_by_heat(&packing, &order);

	array_each (item, &order)
		ok = ok &&
		     add_function(&packing, &packing.landmarks.items[item->value], has_all_code);
	end_pack(&packing);
	page_flow_finish(&packing.flow, part_begin(parts));
	part_end(parts, "flow");
	disassembly_finish(&packing.disassembly, part_begin(parts));
	part_end(parts, "inlinings");
	parts->page->failed |= !ok;
	array_free(&order);
	array_free(&packing.landmarks);
}
