/* SPDX-License-Identifier: MIT */

#include "render/views/hot_table.h"

#include <inttypes.h>

#include "render/views/ranked_table.h"

static const struct table_column data_columns[] = {
	{ .name = "event" },   { .name = "events" },      { .name = "share" },
	{ .name = "samples" }, { .name = "inexact" },     ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),      { .name = "instruction" }, { 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t group)
{
	const struct hot_report *report = context;
	const struct hot_tally *tally = &report->by_group.items[group];
	struct code_label label = sampled_ips_label(&report->ips, group);

	table_number(table, true, tally->events);
	table_share(table, tally->events, ranking->total.weight);
	table_number(table, true, tally->samples);
	table_number(table, true, tally->inexact);
	table_address_fields(table, report->ips.symbolizer, &label.where);
	table_line_fields(table, label.line);
	table_text(table, *label.instruction.text ? label.instruction.text : NULL);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ .name = "events", .is_numeric = true },
	{ .name = "samples", .is_numeric = true },
	{ .name = "inexact", .is_numeric = true, .is_optional = true },
	{ .name = "where" },
	{ .name = "source", .is_optional = true },
	{ .name = "instruction", .is_optional = true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t group)
{
	const struct hot_report *report = context;
	const struct hot_tally *tally = &report->by_group.items[group];
	struct code_label label = sampled_ips_label(&report->ips, group);
	bool is_precise =
		identities_event(report->ips.identities, report->ips.groups.items[group].event_kind)
			->precision;

	table_number(table, true, tally->events);
	table_number(table, true, tally->samples);
	table_number(table, is_precise && tally->inexact, tally->inexact);
	table_address_label(table, report->ips.symbolizer, &label.where);
	table_line_label(table, label.line);
	table_text(table, *label.instruction.text ? label.instruction.text : NULL);
}

static uint64_t weight_of(void *context, uint32_t group)
{
	return ((const struct hot_report *)context)->by_group.items[group].events;
}

static void note_caveats(const struct hot_report *report, const struct notes *notes)
{
	if (report->without_ip)
		note(notes, "left out %" PRIu64 " samples that have no IP", report->without_ip);
	if (report->without_period)
		note(notes, "%" PRIu64 " samples have no period, and count as one event each",
		     report->without_period);
	if (report->readings.scaled)
		note(notes,
		     "%" PRIu64 " samples follow missing ones, so their groups' counts are scaled "
		     "to one period",
		     report->readings.scaled);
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
	const struct ranked_view view = { .data_columns = data_columns,
					  .add_data = add_data,
					  .text_columns = text_columns,
					  .add_text = add_text,
					  .weight_of = weight_of,
					  .counted = "samples",
					  .rows = things[report->grouping] };
	int ret = hot_report_rank(report, err);

	if (ret < 0)
		return ret;
	if (!report->by_group.count)
		return nothing_to_show(
			err, "%s: nothing to show: %s", query->name,
			!query->samples ? query_why_empty(query)
			: report->by_ip.count
				? "only branches, and no IP, lie in the selected code; `pebt "
				  "branches` shows them"
				: "its samples have no IPs; `pebt dump` shows what they do have");
	note_caveats(report, &query->notes);
	return ranked_table_show(document, query, &report->rankings, &view, report, err);
}
