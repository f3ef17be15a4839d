/* SPDX-License-Identifier: MIT */
#include "render/views/sharing_table.h"

#include <inttypes.h>

#include "render/text/prose.h"
#include "render/views/addresses.h"
#include "render/views/data_names.h"

static const struct table_column data_columns[] = {
	{ .name = "data_address" },
	{ .name = "pid" },
	{ .name = "sharing" },
	{ .name = "line_samples" },
	{ .name = "line_total_latency" },
	{ .name = "line_modified" },
	{ .name = "line_threads" },
	{ .name = "line_cpus" },
	{ .name = "data_offset" },
	{ .name = "samples" },
	{ .name = "loads" },
	{ .name = "stores" },
	{ .name = "locked" },
	{ .name = "modified" },
	{ .name = "total_latency" },
	{ .name = "threads" },
	{ .name = "data_object" },
	DATA_NAME_COLUMNS,
	ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),
	{ .name = "instruction" },
	{ 0 },
};

static const struct table_column text_columns[] = {
	{ .name = "cache line", .is_numeric = true },
	{ .name = "sharing" },
	{ .name = "offset", .is_numeric = true },
	{ .name = "samples", .is_numeric = true },
	{ .name = "loads", .is_numeric = true, .is_optional = true },
	{ .name = "stores", .is_numeric = true, .is_optional = true },
	{ .name = "locked", .is_numeric = true, .is_optional = true },
	{ .name = "modified", .is_numeric = true, .is_optional = true },
	{ .name = "total latency", .is_numeric = true, .is_optional = true },
	{ .name = "threads", .is_numeric = true, .is_optional = true },
	{ .name = "variable", .is_optional = true },
	{ .name = "field", .is_optional = true },
	{ .name = "where", .is_optional = true },
	{ .name = "source", .is_optional = true },
	{ 0 },
};

static void add_measures(struct table_printer *table, const struct line_access *access)
{
	const struct memory_tally *tally = &access->tally;

	table_number(table, true, access->offset);
	table_number(table, true, tally->tally.count);
	table_number(table, tally->loads || tally->stores, tally->loads);
	table_number(table, tally->loads || tally->stores, tally->stores);
	table_number(table, tally->locked.known, tally->locked.found);
	table_number(table, tally->modified.known, tally->modified.found);
	table_number(table, tally->tally.timed, tally->tally.cycles);
	table_number(table, access->threads, access->threads);
}

static void add_data(struct table_printer *table, const struct sharing_report *report,
		     const struct shared_line *line, const struct line_access *access)
{
	struct code_label code = sharing_report_code(report, access);
	struct symbolizer *symbolizer = report->ips.symbolizer;

	table_address(table, true, line->address);
	table_id(table, line->has_pid, line->pid);
	table_text(table, sharing_kind_name(line->kind));
	table_number(table, true, line->tally.tally.count);
	table_number(table, line->tally.tally.timed, line->tally.tally.cycles);
	table_number(table, line->tally.modified.known, line->tally.modified.found);
	table_number(table, line->threads, line->threads);
	table_number(table, line->cpus, line->cpus);
	add_measures(table, access);
	table_text(table, data_object_path(symbolizer, access->name));
	table_data_name_fields(table, symbolizer, access->name);
	table_address_fields(table, symbolizer, &code.where);
	table_line_fields(table, code.line);
	table_text(table, *code.instruction.text ? code.instruction.text : NULL);
}

static void add_text(struct table_printer *table, const struct sharing_report *report,
		     const struct shared_line *line, const struct line_access *access)
{
	struct code_label code = sharing_report_code(report, access);
	struct symbolizer *symbolizer = report->ips.symbolizer;

	if (access == &report->accesses.items[line->accesses.first]) {
		table_address(table, true, line->address);
		table_text(table, sharing_kind_name(line->kind));
	} else {
		table_text(table, "");
		table_text(table, "");
	}
	add_measures(table, access);
	table_function_label(table, symbolizer,
			     access->name.variable ? access->name.variable->name : NULL);
	table_text(table, access->name.field ? access->name.field->name : NULL);
	if (code.where.has_address) {
		table_address_label(table, symbolizer, &code.where);
		table_origin_label(table, symbolize_origin(symbolizer, &code.where));
	} else {
		table_unknown(table);
		table_unknown(table);
	}
}

static void print_heading(const struct document *document, const struct sharing_report *report,
			  size_t shown)
{
	struct buffer *out = begin_paragraph(document);

	put_grouped(out, report->total.tally.count);
	put_plain(out, " memory samples; ");
	put_grouped(out, shown);
	put_plain(out, " of ");
	put_grouped(out, report->lines.count);
	put_plain(out, " contended cache lines");
	end_paragraph(document);
}

int sharing_table_show(const struct document *document, const struct pebt_query *query,
		       struct sharing_report *report, struct pebt_error *err)
{
	bool is_data = !format_is_for_people(document->format);
	int ret = sharing_report_finish(report, err);
	size_t shown = min_u64(report->lines.count, document->top ? document->top : SIZE_MAX);
	struct table_printer table;

	if (ret < 0)
		return ret;
	if (!report->total.tally.count)
		return nothing_to_show(err,
				       "%s: no sharing to show: no sample has a data address "
				       "(`pebt record --mem` gives them)",
				       query_name(query));
	if (!report->lines.count)
		note(query_notes(query),
		     "none of the %" PRIu64 " memory samples shows a fight over a cache line",
		     report->total.tally.count);
	else if (!report->total.modified.known)
		note(query_notes(query),
		     "no sample says what other caches held, so threads may have "
		     "used these lines in turn");
	if (!is_data)
		print_heading(document, report, shown);
	table_begin(&table, document, is_data ? data_columns : text_columns);
	for (const struct shared_line *line = report->lines.items; shown--; line++)
		for (size_t i = line->accesses.first; i < line->accesses.end; i++)
			(is_data ? add_data : add_text)(&table, report, line,
							&report->accesses.items[i]);
	table_end(&table);
	return 0;
}
