/* SPDX-License-Identifier: MIT */
#include "render/views/hot_table.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "model/events.h"
#include "model/mappings.h"
#include "render/views/addresses.h"
#include "render/views/chain_notes.h"
#include "render/views/ranked_table.h"
#include "render/views/stack_notes.h"

/* clang-format off */
#define DATA_COLUMNS \
	{ .name = "event" }, { .name = "events" }, { .name = "share" }, { .name = "samples" }, \
	{ .name = "inexact" }, ADDRESS_COLUMNS(""), LINE_COLUMNS(""), { .name = "instruction" }, \
	{ .name = "unit" }, { .name = "inlined" }
/* clang-format on */

static const struct table_column data_columns[] = {
	DATA_COLUMNS,
	LINE_COLUMNS("own_"),
	{ .name = "own_share" },
	{ 0 },
};

static const struct table_column data_columns_with_children[] = {
	DATA_COLUMNS,
	{ .name = "total_events" },
	{ .name = "total_share" },
	{ 0 },
};

static struct code_label label_of(const struct hot_report *report, const struct hot_row *row)
{
	struct code_label label = sampled_ips_label(&report->stacks.ips, row->group);

	if (report->with_children && (row->inlined || report->grouping == CODE_BY_LINE)) {
		label.line = row->line;
		label.inlined = row->inlined;
	}
	return label;
}

static const struct pebt_event *event_of(const struct hot_report *report, const struct hot_row *row)
{
	return identities_event(report->stacks.ips.identities,
				report->stacks.ips.groups.items[row->group].event_kind);
}

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct hot_report *report = context;
	const struct hot_row *row = &report->rows.items[number];
	struct symbolizer *symbolizer = report->stacks.ips.symbolizer;
	struct code_label label = label_of(report, row);

	table_number(table, true, row->tally.events);
	table_share(table, row->tally.events, ranking->total.weight);
	table_number(table, true, row->tally.samples);
	table_number(table, true, row->inexact);
	table_address_fields(table, symbolizer, &label.where);
	table_line_fields(table, label.line);
	table_text(table, *label.instruction.text ? label.instruction.text : NULL);
	table_text(table, unit_of_events(ranking->event, report->stacks.without_period));
	table_text(table, symbolizer_demangle(symbolizer, label.inlined));
	if (report->with_children) {
		table_number(table, true, row->total_events);
		table_share(table, row->total_events, ranking->total.weight);
	} else {
		table_line_fields(table, row->own_line);
		table_share(table, row->own_events, row->own_line.file ? row->tally.events : 0);
	}
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	EVENTS_COLUMN,
	{ .name = "samples", .is_numeric = true },
	{ .name = "inexact", .is_numeric = true, .is_optional = true },
	{ .name = "where" },
	{ .name = "source", .is_optional = true },
	{ .name = "most of it from", .is_optional = true },
	{ .name = "instruction", .is_optional = true },
	{ .name = "inlined", .is_optional = true },
	{ 0 },
};

static void add_own_line(struct table_printer *table, const struct hot_row *row,
			 struct source_line shown)
{
	struct buffer *out;

	if (!row->own_line.file || source_lines_match(row->own_line, shown)) {
		table_unknown(table);
		return;
	}
	out = table_begin_cell(table);
	put_line_label(out, row->own_line);
	if (row->own_events < row->tally.events)
		put_format(out, " (%u%%)",
			   (unsigned)(100 * (double)row->own_events / (double)row->tally.events));
	table_end_cell(table);
}

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct hot_report *report = context;
	const struct hot_row *row = &report->rows.items[number];
	struct symbolizer *symbolizer = report->stacks.ips.symbolizer;
	struct code_label label = label_of(report, row);

	table_events(table, row->tally.events);
	table_number(table, true, row->tally.samples);
	table_number(table, event_of(report, row)->precision && row->inexact, row->inexact);
	table_address_label(table, symbolizer, &label.where);
	table_line_label(table, label.line);
	add_own_line(table, row, label.line);
	table_text(table, *label.instruction.text ? label.instruction.text : NULL);
	table_function_label(table, symbolizer, label.inlined);
}

static const struct table_column text_columns_with_children[] = {
	{ .name = "", .is_optional = true },
	{ .name = "total", .is_numeric = true },
	{ .name = "self", .is_numeric = true },
	EVENTS_COLUMN,
	{ .name = "source", .is_optional = true },
	{ .name = "where" },
	{ 0 },
};

static uint64_t events_of_kind(const struct hot_report *report, const struct pebt_event *event)
{
	array_each (ranking, &report->rankings)
		if (ranking->event == event)
			return ranking->total.weight;
	return 0;
}

static void add_text_with_children(void *context, struct table_printer *table, uint32_t number)
{
	const struct hot_report *report = context;
	const struct hot_row *row = &report->rows.items[number];
	struct symbolizer *symbolizer = report->stacks.ips.symbolizer;
	struct code_label label = label_of(report, row);
	struct buffer *out;

	table_share(table, row->tally.events,
		    row->inlined && !row->tally.samples
			    ? 0
			    : events_of_kind(report, event_of(report, row)));
	table_events(table, row->total_events);
	table_line_label(table, label.line);
	out = table_begin_cell(table);
	if (row->inlined) {
		put_function_label(out, symbolizer, row->inlined);
		put_plain(out, " inlined in ");
	}
	put_address_label(out, symbolizer, &label.where, true);
	table_end_cell(table);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	const struct hot_report *report = context;

	return report->with_children ? report->rows.items[number].total_events
				     : report->rows.items[number].tally.events;
}

void note_sampling_caveats(const struct hot_report *report, const struct notes *notes)
{
	if (report->stacks.without_ip)
		note(notes, "left out %" PRIu64 " samples that have no IP",
		     report->stacks.without_ip);
	if (report->stacks.without_period)
		note(notes, "%" PRIu64 " samples have no period, and count as one event each",
		     report->stacks.without_period);
	if (report->stacks.readings.scaled)
		note(notes,
		     "%" PRIu64 " samples follow missing ones, so their groups' counts are scaled "
		     "to one period",
		     report->stacks.readings.scaled);
	if (report->rewound)
		note(notes,
		     "%" PRIu64
		     " IPs were moved back by one instruction, through the newest branch",
		     report->rewound);
	for (size_t i = 0; report->grouping == CODE_BY_INSTRUCTION && i < report->rankings.count;
	     i++)
		if (!report->rankings.items[i].event->precision &&
		    !event_has_software_branches(report->rankings.items[i].event) &&
		    report->rankings.items[i].event->branch_source != PEBT_BRANCHES_TRACE)
			note(notes,
			     "%s is not precise, so its IPs may lie past the instructions that "
			     "caused it",
			     event_label(report->rankings.items[i].event));
}

int hot_table_show(const struct document *document, const struct pebt_query *query,
		   struct hot_report *report, struct pebt_error *err)
{
	static const char *const things[] = { [CODE_BY_FUNCTION] = "functions",
					      [CODE_BY_LINE] = "lines",
					      [CODE_BY_INSTRUCTION] = "instructions",
					      [CODE_BY_OBJECT] = "objects" };
	const struct ranked_view view = {
		.data_columns = report->with_children ? data_columns_with_children : data_columns,
		.add_data = add_data,
		.text_columns = report->with_children ? text_columns_with_children : text_columns,
		.add_text = report->with_children ? add_text_with_children : add_text,
		.weight_of = weight_of,
		.counted = "samples",
		.rows = things[report->grouping],
		.lacks_periods = report->stacks.without_period,
	};
	int ret = hot_report_rank(report, err);

	if (ret < 0 || !hot_report_find_own_lines(report))
		return error_no_memory(err);
	if (!rankings_total(&report->rankings).count)
		return nothing_to_show(
			err, "%s: nothing to show: %s", query_name(query),
			!query_samples(query) ? query_why_empty(query)
			: report->stacks.by_stack.count
				? "only branches, and no IP, lie in the selected code; `pebt "
				  "branches` shows them"
				: "its samples have no IPs; `pebt dump` shows what they do have");
	note_sampling_caveats(report, query_notes(query));
	note_unnamed_generated_code(query_notes(query), &report->stacks);
	if (report->with_children)
		note_missing_callers(query_notes(query), &report->stacks);
	return ranked_table_show(document, query, &report->rankings, &view, report, err);
}
