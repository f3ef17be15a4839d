/* SPDX-License-Identifier: MIT */
#include "render/views/footprint_table.h"

#include "analysis/blocks/footprint.h"
#include "base/text.h"
#include "program/program.h"
#include "render/views/ranked_table.h"

static const struct code_unit *unit_of(const struct footprint *footprint, uint32_t number)
{
	return &footprint->units.items[number];
}

/* The first byte in it that ran. */
static struct symbolized code_of(const struct code_unit *unit)
{
	return symbolize_in(unit->first->graph->dso,
			    max_u64(unit->address, block_of(unit->first)->span.address));
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "count" },
	{ .name = "weight" },
	{ .name = "share" },
	{ .name = "cumulative_share" },
	{ .name = "object" },
	{ .name = "start" },
	{ .name = "addr_kind" },
	{ .name = "bytes" },
	{ .name = "symbol" },
	{ .name = "offset" },
	{ 0 },
};

static void add_data(void *footprint, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct code_unit *unit = unit_of(footprint, number);
	const struct symbolized code = code_of(unit);

	table_number(table, true, unit->tally.count);
	table_number(table, true, unit->tally.weight);
	table_share(table, unit->tally.weight, ranking->total.weight);
	table_share(table, unit->cumulative, ranking->total.weight);
	table_text(table, code.object);
	table_address(table, true, unit->address);
	table_text(table, address_kind_name(code.kind));
	table_number(table, true, unit->bytes);
	table_symbol_fields(table, ((const struct footprint *)footprint)->blocks->symbolizer,
			    &code);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "start", .is_numeric = true },
	{ .name = "bytes run", .is_numeric = true },
	{ .name = "first code" },
	{ 0 },
};

static void add_text(void *footprint, struct table_printer *table, uint32_t number)
{
	const struct code_unit *unit = unit_of(footprint, number);
	const struct symbolized code = code_of(unit);

	table_address(table, true, unit->address);
	table_number(table, true, unit->bytes);
	table_address_label(table, ((const struct footprint *)footprint)->blocks->symbolizer,
			    &code);
}

static uint64_t weight_of(void *footprint, uint32_t number)
{
	return unit_of(footprint, number)->tally.weight;
}

static void put_sizes(struct buffer *out, const struct footprint *footprint,
		      const struct ranking *ranking)
{
	static const unsigned percents[] = { 50, 90, 99, 100 };
	bool is_page = footprint->unit_size == CODE_PAGE_SIZE;

	put_plain(out, "The least code that holds the run, by ");
	put_shown(out, event_label(ranking->event));
	put_plain(out, ":\n");
	for (size_t i = 0; i < COUNT_OF(percents); i++) {
		size_t units = percents[i] == 100
				       ? ranking->top.count
				       : footprint_holding(footprint, ranking, percents[i] / 100.0);

		put_format(out, "%5u%% in ", percents[i]);
		put_count(out, units, is_page ? "page" : "cache line",
			  is_page ? "pages" : "cache lines");
		put_format(out, ", %.1f KiB\n", (double)(units * footprint->unit_size) / 1024);
	}
	put_plain(out, "\n");
}

int footprint_table_show(const struct document *document, struct pebt_query *query,
			 uint64_t unit_size, struct pebt_error *err)
{
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted = "runs of an instruction",
					  .rows = unit_size == CODE_PAGE_SIZE ? "pages"
									      : "cache lines",
					  .uses_stacks = true };
	struct footprint footprint = { .blocks = program_blocks(query), .unit_size = unit_size };
	int ret = footprint_make(&footprint) ? 0 : error_no_memory(err);

	array_each (ranking, &footprint.rankings) {
		if (ret == 0 && ranking->top.count && format_is_for_people(document->format))
			put_sizes(document_bytes(document), &footprint, ranking);
		ranking->top.count =
			min_u64(ranking->top.count, document->top ? document->top : SIZE_MAX);
	}
	if (ret == 0)
		ret = ranked_table_show(document, query, &footprint.rankings, &view, &footprint,
					err);
	footprint_free(&footprint);
	return ret;
}
