/* SPDX-License-Identifier: MIT */
/* The table of `pebt blocks`. */
#include "render/views/answers.h"

#include "render/views/view.h"
#include "table/flow_columns.h"

struct printing {
	struct block_report report;
	struct block_row row;
	bool failed;
};

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	struct printing *printing = context;
	const struct block_report *report = &printing->report;

	printing->failed |=
		!block_row_fill(&printing->row, report->counts, &report->rows->items[number]);
	block_columns(table, &printing->row, ranking->total.weight, report->grouping == BY_BLOCK);
}

int block_table_show(const struct document *document, const struct pebt_query *query,
		     struct block_report request, struct pebt_error *err)
{
	static const char *const sort_columns[] = {
		[BLOCK_ORDER_COUNT] = "count",
		[BLOCK_ORDER_INSTRUCTIONS] = "instructions",
		[BLOCK_ORDER_MISPREDICTS] = "mispredicts",
		[BLOCK_ORDER_MEAN_CYCLES] = "cycles",
		[BLOCK_ORDER_TOTAL_CYCLES] = "cycles",
	};
	struct printing printing = { .report = request };
	struct block_report *report = &printing.report;
	bool by_block = report->grouping == BY_BLOCK, ok = block_report_make(report);
	const struct ranked_view view = { .describe = describe,
					  .sorted_by = sort_columns[report->order],
					  .counted =
						  by_block ? "runs of a block" : "runs of a range",
					  .rows = by_block ? "blocks" : "ranges",
					  .uses_stacks = true,
					  .shows_mispredicts = true };
	struct tally total = rankings_total(&report->rankings);
	int ret = 0;

	if (report->order >= BLOCK_ORDER_MISPREDICTS)
		note_if_unmeasured(
			query_notes(query),
			report->order == BLOCK_ORDER_MISPREDICTS ? total.predictions : total.timed,
			report->order == BLOCK_ORDER_MISPREDICTS ? "prediction" : "cycle count");
	if (ok)
		ret = ranked_table_show(document, query, &report->rankings, &view, &printing, err);
	block_row_free(&printing.row);
	block_report_free(report);
	return ok && !printing.failed ? ret : error_no_memory(err);
}
