/* SPDX-License-Identifier: MIT */
#include "analysis/blocks/blocks.h"
#include "base/error.h"
#include "export/dataset/tables.h"

/* Those of `pebt blocks` but `successors`, and the sums from which its rates and means come. */
static const struct parquet_column columns[] = {
	EVENT_CELLS,
	INTEGER_COLUMN("count"),
	INTEGER_COLUMN("weight"),
	REAL_COLUMN("share"),
	INTEGER_COLUMN("executions"),
	PLACE_CELLS("", "start"),
	ADDRESS_COLUMN("end"),
	INTEGER_COLUMN("instructions"),
	TEXT_COLUMN("split"),
	TEXT_COLUMN("kind"),
	INTEGER_COLUMN("taken"),
	REAL_COLUMN("taken_share"),
	REAL_COLUMN("not_taken_share"),
	MISPREDICT_CELLS,
	INTEGER_COLUMN("total_cycles"),
	INTEGER_COLUMN("timed"),
	REAL_COLUMN("cycles"),
	INTEGER_COLUMN("cycles_median"),
	INTEGER_COLUMN("cycles_p90"),
	INTEGER_COLUMN("cycles_p99"),
	REAL_COLUMN("ipc"),
	{ 0 },
};

static void cycle_cells(struct parquet *file, const struct block_row *row)
{
	const struct spread *cycles = &row->cycles;

	parquet_count(file, cycles->count, cycles->sum);
	parquet_count(file, true, cycles->count);
	parquet_ratio(file, cycles->sum, cycles->count);
	parquet_count(file, cycles->count, cycles->median);
	parquet_count(file, cycles->count, cycles->p90);
	parquet_count(file, cycles->count, cycles->p99);
	parquet_ratio(file, saturating_multiply(row->instructions, cycles->count),
		      row->instructions ? cycles->sum : 0);
}

static bool add_row(struct parquet *file, const struct row_source *source,
		    const struct block_row *row, uint64_t total_weight)
{
	const struct counted_blocks *counted = row->counted;
	uint64_t choices = block_row_is_conditional(row) ? counted->weight : 0;
	struct place start =
		place_of(source, location_in(counted->graph->space, 0).object, &row->start,
			 symbolize_origin(query_symbolizer(source->query), &row->start));

	event_cells(file, source, counted->event_kind);
	parquet_count(file, true, counted->count);
	parquet_count(file, true, counted->weight);
	parquet_ratio(file, counted->weight, total_weight);
	parquet_count(file, row->has_executions, row->executions);
	place_cells(file, &start);
	parquet_word(file, true, span_end(row->span));
	parquet_count(file, row->instructions, row->instructions);
	parquet_text(file, row->instructions ? "code" : "observed");
	parquet_text(file, branch_type_name(row->last->type));
	parquet_count(file, true, row->taken.count);
	parquet_ratio(file, row->taken.weight, choices);
	parquet_ratio(file, counted->weight - row->taken.weight, choices);
	mispredict_cells(file, &row->taken);
	cycle_cells(file, row);
	return parquet_end_row(file);
}

static bool is_shown(const struct block_counts *blocks, const struct counted_blocks *counted)
{
	struct span span = counted_blocks_span(counted);
	struct symbolized where;

	if (!blocks->symbolizer->selection)
		return true;
	where = symbolize_in(counted->graph->dso, span.address);
	return symbolizer_shows(blocks->symbolizer, &where, span.size);
}

/* The weights of the blocks that are shown, by kind of event. */
static bool sum_weights(const struct block_counts *blocks, u64_array *totals)
{
	if (!array_reset(totals, blocks->kinds.count))
		return false;
	array_each (counted, &blocks->blocks)
		if (is_shown(blocks, counted))
			totals->items[counted->event_kind] =
				saturating_add(totals->items[counted->event_kind], counted->weight);
	return true;
}

int write_blocks_table(struct table_file *table, const struct row_source *source,
		       const struct block_counts *blocks, struct pebt_error *err)
{
	struct block_row row = { 0 };
	u64_array totals = { 0 };
	struct parquet file;
	int ret = parquet_begin(&file, &table->sink, columns, blocks->blocks.count, err);
	bool ok;

	if (ret < 0)
		return ret;
	ok = sum_weights(blocks, &totals);
	array_each (counted, &blocks->blocks) {
		if (!is_shown(blocks, counted))
			continue;
		ok = ok && block_row_fill(&row, blocks, counted);
		if (!ok || !add_row(&file, source, &row, totals.items[counted->event_kind]))
			break;
	}
	block_row_free(&row);
	array_free(&totals);
	return table_file_end(table, &file, ok ? 0 : error_no_memory(err), err);
}
