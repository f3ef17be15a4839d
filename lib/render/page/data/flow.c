/* SPDX-License-Identifier: MIT */
#include "render/page/data/flow.h"

#include "table/flow_columns.h"

static void put_block(struct page_flow *flow, uint32_t function, uint32_t block)
{
	const struct block_row *row = &flow->row;
	struct result_table *table = &flow->blocks;
	size_t edges = 0;

	array_each (next, &row->successors) {
		if (!next->is_taken)
			continue;
		ROW_COLUMN(&flow->edges, "to", places_add(flow->places, &next->where, true));
		COUNT_COLUMN(&flow->edges, "weight", true, next->weight);
		table_end_row(&flow->edges);
		edges++;
	}
	table->chosen = "function event address size isConditional loop edges kind count weight "
			"mispredicts predictions total_cycles timed";
	COUNT_COLUMN(table, "function", true, function);
	COUNT_COLUMN(table, "event", true, row->counted->event_kind);
	ADDRESS_COLUMN(table, "address", true, row->span.address);
	COUNT_COLUMN(table, "size", true, row->span.size);
	BOOLEAN_COLUMN(table, "isConditional", true, block_row_is_conditional(row));
	ROW_COLUMN(table, "loop", flow->loops->innermost.items[block]);
	COUNT_COLUMN(table, "edges", true, edges);
	block_columns(table, row, 0, true);
	table_end_row(table);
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
	put_block(flow, function, block);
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
		COUNT_COLUMN(&flow->totals, "function", true, function);
		COUNT_COLUMN(&flow->totals, "event", true, kind);
		COUNT_COLUMN(&flow->totals, "instructions", true, sum->instructions_run);
		COUNT_COLUMN(&flow->totals, "mispredicts", sum->predictions, sum->mispredicts);
		table_end_row(&flow->totals);
		for (size_t bin = 0; bin < POWER_BINS; bin++) {
			if (!sum->cycles[bin])
				continue;
			COUNT_COLUMN(&flow->cycles, "function", true, function);
			COUNT_COLUMN(&flow->cycles, "event", true, kind);
			COUNT_COLUMN(&flow->cycles, "bin", true, bin);
			COUNT_COLUMN(&flow->cycles, "count", true, sum->cycles[bin]);
			table_end_row(&flow->cycles);
		}
	}
	flow->kinds.count = 0;
}

void page_flow_put(struct page_flow *flow, struct json *json)
{
	table_put_object(&flow->blocks, json, "blocks");
	table_put_object(&flow->edges, json, "edges");
	table_put_object(&flow->cycles, json, "cycles");
}

void page_flow_finish(struct page_flow *flow, struct json *json)
{
	table_put_object(&flow->totals, json, "totals");
	array_free(&flow->kinds);
	array_free(&flow->bins);
	block_row_free(&flow->row);
}
