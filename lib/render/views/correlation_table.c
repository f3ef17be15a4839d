/* SPDX-License-Identifier: MIT */
#include "render/views/correlation_table.h"

#include "analysis/paths/correlations.h"
#include "render/views/ranked_table.h"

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

static void add_measures(struct table_printer *table, const struct correlation *row)
{
	table_number(table, true, correlation_count(row));
	for (int taken = 1; taken >= 0; taken--)
		table_share(table, row->seen[taken][1], row->seen[taken][0] + row->seen[taken][1]);
	table_share(table, correlation_count(row) - correlation_misses(row),
		    correlation_count(row));
}

static uint64_t weight_of(void *context, uint32_t number)
{
	const struct correlation_report *report = context;

	return block_numbered(report, report->rows.items[number].later)->weight;
}

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "share" },
	{ .name = "pairs" },
	{ .name = "taken_after_taken" },
	{ .name = "taken_after_not_taken" },
	{ .name = "agreement" },
	ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),
	ADDRESS_COLUMNS("earlier_"),
	LINE_COLUMNS("earlier_"),
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct correlation_report *report = context;
	const struct correlation *row = &report->rows.items[number];
	const struct symbolized both[] = { branch_of(report, row->later),
					   branch_of(report, row->earlier) };

	table_share(table, weight_of(context, number), ranking->total.weight);
	add_measures(table, row);
	for (size_t i = 0; i < COUNT_OF(both); i++) {
		table_address_fields(table, report->roles->blocks->symbolizer, &both[i]);
		table_line_fields(table, symbolized_line(&both[i]));
	}
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "pairs", .is_numeric = true },
	{ .name = "taken if that was", .is_numeric = true },
	{ .name = "if not", .is_numeric = true },
	{ .name = "agreement", .is_numeric = true },
	{ .name = "branch" },
	{ .name = "source", .is_optional = true },
	{ .name = "follows from" },
	{ .name = "its source", .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct correlation_report *report = context;
	const struct correlation *row = &report->rows.items[number];
	const struct symbolized both[] = { branch_of(report, row->later),
					   branch_of(report, row->earlier) };
	struct symbolizer *symbolizer = report->roles->blocks->symbolizer;

	add_measures(table, row);
	for (size_t i = 0; i < COUNT_OF(both); i++) {
		table_address_label(table, symbolizer, &both[i]);
		table_origin_label(table, symbolize_origin(symbolizer, &both[i]));
	}
}

int correlation_table_show(const struct document *document, struct pebt_query *query,
			   const struct branch_roles *roles, const char *function,
			   struct pebt_error *err)
{
	static const struct ranked_view view = { .data_columns = data_columns,
						 .add_data = add_data,
						 .text_columns = text_columns,
						 .add_text = add_text,
						 .weight_of = weight_of,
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
