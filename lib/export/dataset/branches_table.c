/* SPDX-License-Identifier: MIT */
#include "analysis/branches/branches.h"
#include "base/error.h"
#include "export/dataset/tables.h"

/* Those of `pebt branches`, and the denominators with which its rates and means can be summed. */
static const struct parquet_column columns[] = {
	EVENT_CELLS,
	INTEGER_COLUMN("count"),
	INTEGER_COLUMN("weight"),
	REAL_COLUMN("share"),
	MISPREDICT_CELLS,
	INTEGER_COLUMN("total_cycles"),
	INTEGER_COLUMN("timed"),
	REAL_COLUMN("cycles"),
	TEXT_COLUMN("kind"),
	PLACE_CELLS("from_", "from_addr"),
	PLACE_CELLS("to_", "to_addr"),
	REAL_COLUMN("taken_share"),
	INTEGER_COLUMN("targets"),
	REAL_COLUMN("target_share"),
	{ 0 },
};

static bool add_row(struct parquet *file, const struct row_source *source,
		    const struct branch_report *report, const struct ranking *ranking,
		    uint32_t number)
{
	struct branch branch = branch_table_branch(report->table, number);
	struct branch_row row = branch_report_row(report, number);
	struct place from = place_of(source, branch.from.object, &row.from, row.from_origin),
		     to = place_of(source, branch.to.object, &row.to, row.to_origin);
	const struct tally *tally = &row.tally;

	/* In an exact trace, this one only says where a range began. */
	if (!tally->count)
		return true;
	event_cells(file, source, branch.event_kind);
	parquet_count(file, true, tally->count);
	parquet_count(file, true, tally->weight);
	parquet_ratio(file, tally->weight, ranking->total.weight);
	mispredict_cells(file, tally);
	parquet_count(file, tally->timed, tally->cycles);
	parquet_count(file, true, tally->timed);
	parquet_ratio(file, tally->cycles, tally->timed);
	parquet_text(file, branch_type_name(row.type));
	place_cells(file, &from);
	place_cells(file, &to);
	parquet_ratio(file, row.outcome.taken, row.outcome.reached);
	parquet_count(file, row.outcome.targets, row.outcome.targets);
	parquet_ratio(file, tally->weight, row.outcome.all_targets);
	return parquet_end_row(file);
}

static bool sort_by_source(const struct branch_table *table, const u32_array *rows,
			   sort_list *order)
{
	if (!array_resize(order, rows->count))
		return false;
	for (size_t i = 0; i < rows->count; i++)
		order->items[i] = (struct sort_item){
			.key = branch_table_branch(table, rows->items[i]).from.offset,
			.value = rows->items[i]
		};
	if (!sort_items(order->items, order->count))
		return false;
	array_each (item, order)
		item->key = location_space(branch_table_branch(table, item->value).from);
	return sort_items(order->items, order->count);
}

/* In the order of the code, in which names repeat and addresses rise, so they take less room. */
static int list_branches(struct table_file *table, const struct row_source *source,
			 const struct branch_report *report, struct pebt_error *err)
{
	sort_list order = { 0 };
	struct parquet file;
	int ret =
		parquet_begin(&file, &table->sink, columns, branch_table_count(report->table), err);

	if (ret < 0)
		return ret;
	array_each (ranking, &report->rankings) {
		if (!sort_by_source(report->table, &ranking->top, &order))
			ret = error_no_memory(err);
		array_each (item, &order)
			if (ret < 0 ||
			    !add_row(&file, source, report, ranking, (uint32_t)item->value))
				break;
	}
	array_free(&order);
	return table_file_end(table, &file, ret, err);
}

int write_branches_table(struct table_file *table, const struct row_source *source,
			 struct pebt_error *err)
{
	struct branch_report report = { .symbolizer = query_symbolizer(source->query) };
	int ret = branch_report_make(&report, query_counts(source->query))
			  ? list_branches(table, source, &report, err)
			  : error_no_memory(err);

	branch_report_free(&report);
	return ret;
}
