/* SPDX-License-Identifier: MIT */
#include "render/page/data/flow.h"

static void add_block(struct page_flow *flow, uint32_t function, uint32_t block)
{
	const struct block_row *row = &flow->row;
	struct columns *table = &flow->blocks;
	size_t edges = 0;

	array_each (next, &row->successors) {
		if (!next->is_taken)
			continue;
		column_reference(&flow->edges, "to", places_add(flow->places, &next->where, true));
		column_number(&flow->edges, "weight", next->weight);
		edges++;
	}
	column_number(table, "function", function);
	column_number(table, "event", row->counted->event_kind);
	column_address(table, "address", row->span.address);
	column_number(table, "size", row->span.size);
	column_number(table, "count", row->counted->count);
	column_number(table, "weight", row->counted->weight);
	column_number(table, "mispredicts", row->taken.mispredicts);
	column_number(table, "predictions", row->taken.predictions);
	column_number(table, "cycles", row->cycles.sum);
	column_number(table, "timed", row->cycles.count);
	column_flag(table, "isConditional", block_row_is_conditional(row));
	column_text(table, "kind", branch_type_name(row->last->type));
	column_reference(table, "loop", flow->loops->innermost.items[block]);
	column_number(table, "edges", edges);
}

static bool add_cycles(struct page_flow *flow, struct function_flow *sum)
{
	const struct counted_blocks *counted = flow->row.counted;

	flow->bins.count = 0;
	for (uint32_t exit = 0; exit < counted->exit_count; exit++)
		if (!histograms_gather(&flow->counts->counts->ranges.cycles,
				       flow->counts->sound.items[counted->first_exit + exit].number,
				       &flow->bins))
			return false;
	array_each (bin, &flow->bins)
		if (bin->key)
			sum->cycles[power_bin(bin->key)] += bin->value;
	return true;
}

bool page_flow_add(struct page_flow *flow, uint32_t function, uint32_t block)
{
	const struct counted_blocks *counted = &flow->counts->blocks.items[block];
	struct function_flow *sum;

	if (!array_extend(&flow->kinds, counted->event_kind + 1) ||
	    !block_row_fill(&flow->row, flow->counts, counted))
		return false;
	add_block(flow, function, block);
	sum = &flow->kinds.items[counted->event_kind];
	sum->has_run = true;
	sum->instructions_run = saturating_add(sum->instructions_run, instructions_run(counted));
	sum->mispredicts = saturating_add(sum->mispredicts, flow->row.taken.mispredicts);
	sum->predictions = saturating_add(sum->predictions, flow->row.taken.predictions);
	return add_cycles(flow, sum);
}

void page_flow_end_function(struct page_flow *flow, uint32_t function)
{
	for (size_t kind = 0; kind < flow->kinds.count; kind++) {
		const struct function_flow *sum = &flow->kinds.items[kind];

		if (!sum->has_run)
			continue;
		column_number(&flow->totals, "function", function);
		column_number(&flow->totals, "event", kind);
		column_number(&flow->totals, "instructions", sum->instructions_run);
		column_number_if(&flow->totals, "mispredicts", sum->predictions, sum->mispredicts);
		for (size_t bin = 0; bin < POWER_BINS; bin++) {
			if (!sum->cycles[bin])
				continue;
			column_number(&flow->cycles, "function", function);
			column_number(&flow->cycles, "event", kind);
			column_number(&flow->cycles, "bin", bin);
			column_number(&flow->cycles, "count", sum->cycles[bin]);
		}
	}
	flow->kinds.count = 0;
}

void page_flow_put(struct page_flow *flow, struct json *json)
{
	columns_finish(&flow->blocks, json, "blocks");
	columns_finish(&flow->edges, json, "edges");
	columns_finish(&flow->cycles, json, "cycles");
}

void page_flow_finish(struct page_flow *flow, struct json *json)
{
	columns_finish(&flow->totals, json, "totals");
	array_free(&flow->kinds);
	array_free(&flow->bins);
	block_row_free(&flow->row);
}
