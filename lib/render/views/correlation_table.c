/* SPDX-License-Identifier: MIT */
/* The table of `pebt paths --by correlation`. */
#include "render/views/answers.h"

#include "analysis/paths/paths.h"
#include "render/views/view.h"

static const struct counted_blocks *block_numbered(const struct correlation_report *report,
						   uint32_t block)
{
	return &report->roles->blocks->blocks.items[block];
}

static struct symbolized branch_of(const struct correlation_report *report, uint32_t block)
{
	return symbolize_in(block_numbered(report, block)->graph->dso,
			    block_last_address(block_of(block_numbered(report, block))));
}

/* The share of the times that the later branch was taken, when the earlier one was or was not. */
static double taken_after(const struct correlation *row, bool was_taken)
{
	return ratio_of(row->seen[was_taken][1], row->seen[was_taken][0] + row->seen[was_taken][1]);
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	const struct correlation_report *report = context;
	const struct correlation *row = &report->rows.items[number];
	struct symbolized later = branch_of(report, row->later),
			  earlier = branch_of(report, row->earlier);
	uint64_t pairs = correlation_count(row);

	SHARE_COLUMN(table, "share",
		     ratio_of(block_numbered(report, row->later)->weight, ranking->total.weight));
	COUNT_COLUMN(table, "pairs", true, pairs, SHOWN("pairs", DETAIL));
	SHARE_COLUMN(table, "taken_after_taken", taken_after(row, true),
		     SHOWN("taken if that was", USEFUL));
	SHARE_COLUMN(table, "taken_after_not_taken", taken_after(row, false),
		     SHOWN("if not", USEFUL));
	SHARE_COLUMN(table, "agreement", ratio_of(pairs - correlation_misses(row), pairs),
		     SHOWN("agreement", IMPORTANT));
	address_columns(table, "", &later);
	line_columns(table, "", symbolized_line(&later));
	address_columns(table, "earlier_", &earlier);
	line_columns(table, "earlier_", symbolized_line(&earlier));
	ADDRESS_LABEL_COLUMN(table, &later, SHOWN("branch", ESSENTIAL));
	ORIGIN_LABEL_COLUMN(table, symbolize_origin(table->symbolizer, &later),
			    SHOWN_IF_KNOWN("source", IMPORTANT));
	ADDRESS_LABEL_COLUMN(table, &earlier, SHOWN("follows from", ESSENTIAL));
	ORIGIN_LABEL_COLUMN(table, symbolize_origin(table->symbolizer, &earlier),
			    SHOWN_IF_KNOWN("its source", USEFUL));
}

int correlation_table_show(const struct document *document, struct pebt_query *query,
			   const struct branch_roles *roles, const char *function,
			   struct pebt_error *err)
{
	static const struct ranked_view view = { .describe = describe,
						 .counted = "outcomes of conditional branches",
						 .rows = "that follow from an earlier one",
						 .uses_stacks = true };
	struct correlation_report report = { .roles = roles,
					     .function = function,
					     .top = document->top };
	int ret = correlation_report_make(&report, query, err);

	if (ret == 0)
		ret = report.rows.count
			      ? ranked_table_show(document, query, &report.rankings, &view, &report,
						  err)
			      : nothing_to_show(err,
						"%s: no hot branch%s clearly follows from one of "
						"the %d before it",
						query_name(query),
						function ? " of that function" : "",
						CORRELATION_REACH);
	correlation_report_free(&report);
	return ret;
}
