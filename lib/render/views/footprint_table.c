/* SPDX-License-Identifier: MIT */
/* The tables of `pebt blocks --by cache-line` and `--by page`. */
#include "render/views/answers.h"

#include "analysis/blocks/blocks.h"
#include "base/text.h"
#include "program/program.h"
#include "render/views/view.h"

static const struct code_unit *unit_of(const struct footprint *footprint, uint32_t number)
{
	return &footprint->units.items[number];
}

static void describe(struct result_table *table, void *footprint, const struct ranking *ranking,
		     uint32_t number)
{
	const struct code_unit *unit = unit_of(footprint, number);
	uint64_t first_run = max_u64(unit->address, block_of(unit->first)->span.address);
	const struct symbolized code = symbolize_in(unit->first->graph->dso, first_run);

	COUNT_COLUMN(table, "count", true, unit->tally.count);
	COUNT_COLUMN(table, "weight", true, unit->tally.weight);
	SHARE_COLUMN(table, "share", ratio_of(unit->tally.weight, ranking->total.weight));
	SHARE_COLUMN(table, "cumulative_share", ratio_of(unit->cumulative, ranking->total.weight));
	TEXT_COLUMN(table, "object", code.object);
	ADDRESS_COLUMN(table, "start", true, unit->address, SHOWN("start", ESSENTIAL));
	TEXT_COLUMN(table, "addr_kind", address_kind_name(code.kind));
	COUNT_COLUMN(table, "bytes", true, unit->bytes, SHOWN("bytes run", IMPORTANT));
	symbol_columns(table, "", &code);
	ADDRESS_LABEL_COLUMN(table, &code, SHOWN("first code", ESSENTIAL));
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
	const struct ranked_view view = { .describe = describe,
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
