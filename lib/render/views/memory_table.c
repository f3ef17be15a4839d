/* SPDX-License-Identifier: MIT */

#include "render/views/memory_table.h"

#include <inttypes.h>

#include "model/data_source.h"
#include "render/views/data_names.h"
#include "render/views/ranked_table.h"

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

static void add_measures(struct table_printer *table, const struct memory_report *report,
			 const struct memory_row *row)
{
	struct level_name level = memory_level_name(row->data.level);
	const struct spread *latency = &row->latency;
	const struct flag_count flags[] = { row->tally.tlb_misses, row->tally.locked,
					    row->tally.modified };

	table_number(table, latency->count, latency->sum);
	table_mean(table, latency->sum, latency->count);
	table_number(table, latency->count, latency->median);
	table_number(table, latency->count, latency->p90);
	table_number(table, latency->count, latency->p99);
	table_number(table, latency->count, latency->max);
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		table_number(table, flags[i].known, flags[i].found);
	table_text(table, unless_empty(level.text));
	table_address(table, row->data.has_address, row->data.address);
	table_id(table, row->data.has_pid && row->data.pid >= 0, row->data.pid);
	table_text(table, data_object_path(report->ips.symbolizer, row->data.name));
}

static const struct table_column data_columns[] = {
	{ .name = "event" },         { .name = "samples" },      { .name = "events" },
	{ .name = "share" },         { .name = "loads" },        { .name = "stores" },
	{ .name = "total_latency" }, { .name = "latency" },      { .name = "latency_median" },
	{ .name = "latency_p90" },   { .name = "latency_p99" },  { .name = "latency_max" },
	{ .name = "tlb_misses" },    { .name = "locked" },       { .name = "modified" },
	{ .name = "level" },         { .name = "data_address" }, { .name = "pid" },
	{ .name = "data_object" },   ADDRESS_COLUMNS(""),        LINE_COLUMNS(""),
	{ .name = "instruction" },   DATA_NAME_COLUMNS,          { 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	struct memory_report *report = context;
	struct memory_row row = memory_report_row(report, number);
	bool knows_operation = row.tally.loads || row.tally.stores;

	table_number(table, true, row.tally.tally.count);
	table_number(table, true, row.tally.tally.weight);
	table_share(table, row.tally.tally.weight, ranking->total.weight);
	table_number(table, knows_operation, row.tally.loads);
	table_number(table, knows_operation, row.tally.stores);

	add_measures(table, report, &row);
	table_address_fields(table, report->ips.symbolizer, &row.code.where);
	table_line_fields(table, row.code.line);
	table_text(table, unless_empty(row.code.instruction.text));
	table_data_name_fields(table, report->ips.symbolizer, row.data.name);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "samples", .is_numeric = true },
	{ .name = "total latency", .is_numeric = true, .is_optional = true },
	{ .name = "mean", .is_numeric = true, .is_optional = true },
	{ .name = "median", .is_numeric = true, .is_optional = true },
	{ .name = "p90", .is_numeric = true, .is_optional = true },
	{ .name = "p99", .is_numeric = true, .is_optional = true },
	{ .name = "max", .is_numeric = true, .is_optional = true },
	{ .name = "TLB misses", .is_numeric = true, .is_optional = true },
	{ .name = "locked", .is_numeric = true, .is_optional = true },
	{ .name = "modified", .is_numeric = true, .is_optional = true },
	{ .name = "level", .is_optional = true },
	{ .name = "address", .is_numeric = true, .is_optional = true },
	{ .name = "pid", .is_numeric = true, .is_optional = true },
	{ .name = "mapping", .is_optional = true },
	{ .name = "variable", .is_optional = true },
	{ .name = "field", .is_optional = true },
	{ .name = "where", .is_optional = true },
	{ .name = "source", .is_optional = true },
	{ .name = "instruction", .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	struct memory_report *report = context;
	struct memory_row row = memory_report_row(report, number);

	table_number(table, true, row.tally.tally.count);
	add_measures(table, report, &row);
	table_function_label(table, report->ips.symbolizer,
			     row.data.name.variable ? row.data.name.variable->name : NULL);
	table_text(table, row.data.name.field ? row.data.name.field->name : NULL);
	if (memory_is_grouped_by_code(report) || row.code.where.has_address)
		table_address_label(table, report->ips.symbolizer, &row.code.where);
	else
		table_unknown(table);
	table_line_label(table, row.code.line);
	table_text(table, unless_empty(row.code.instruction.text));
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return memory_report_row(context, number).tally.tally.weight;
}

int memory_table_show(const struct document *document, const struct pebt_query *query,
		      struct memory_report *report, struct pebt_error *err)
{
	static const char *const things[] = { [MEMORY_BY_INSTRUCTION] = "instructions",
					      [MEMORY_BY_FUNCTION] = "functions",
					      [MEMORY_BY_LEVEL] = "levels",
					      [MEMORY_BY_PAGE] = "pages",
					      [MEMORY_BY_CACHE_LINE] = "cache lines",
					      [MEMORY_BY_VARIABLE] = "variables and mappings",
					      [MEMORY_BY_FIELD] =
						      "fields, variables and mappings" };
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted = "memory samples",
					  .rows = things[report->grouping] };
	int ret = memory_report_rank(report, err);

	if (ret < 0)
		return ret;
	if (!query_samples(query))
		return nothing_to_show(err, "%s: no memory accesses to show: %s", query_name(query),
				       query_why_empty(query));
	if (!report->first_cells.count && !query_symbolizer(query)->selection)
		return nothing_to_show(
			err,
			"%s: no memory accesses to show: none of its %" PRIu64
			" samples has a data address or source (`pebt record --mem` gives them, or "
			"with no PMU, `-e page-faults -d`); `pebt hot` shows where they fell",
			query_name(query), query_samples(query));
	if (report->other_samples)
		note(query_notes(query),
		     "left out %" PRIu64 " samples that tell of no memory access, or of no IP",
		     report->other_samples);
	if (report->order <= MEMORY_ORDER_MEAN_LATENCY)
		note_if_unmeasured(query_notes(query), rankings_total(&report->rankings).timed,
				   "latency");
	ret = ranked_table_show(document, query, &report->rankings, &view, report, err);
	return report->failed ? error_no_memory(err) : ret;
}
