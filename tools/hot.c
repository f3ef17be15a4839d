/* SPDX-License-Identifier: MIT */
#include "analysis/hot.h"

#include <inttypes.h>

#include "commands.h"
#include "query.h"

static const struct table_column data_columns[] = {
	{ "event" },      { "events" },     { "share" },       { "samples" }, { "inexact" },
	SITE_COLUMNS(""), LINE_COLUMNS(""), { "instruction" }, { 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t group)
{
	const struct hot_report *report = context;
	const struct hot_tally *tally = &report->by_group.items[group];
	struct code_place place = sampled_ips_place(&report->ips, group);

	table_number(table, true, tally->events);
	table_share(table, tally->events, ranking->total.weight);
	table_number(table, true, tally->samples);
	table_number(table, true, tally->inexact);
	table_site_fields(table, report->ips.symbolizer, &place.site);
	table_line_fields(table, place.line);
	table_text(table, *place.instruction.text ? place.instruction.text : NULL);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ "events", true },
	{ "samples", true },
	{ "inexact", true, true },
	{ "where" },
	{ "source", false, true },
	{ "instruction", false, true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t group)
{
	const struct hot_report *report = context;
	const struct hot_tally *tally = &report->by_group.items[group];
	struct code_place place = sampled_ips_place(&report->ips, group);
	bool is_precise = identities_event(&report->ips.identities,
					   report->ips.groups.items[group].event_kind)
				  ->precision;

	table_number(table, true, tally->events);
	table_number(table, true, tally->samples);
	table_number(table, is_precise && tally->inexact, tally->inexact);
	table_site_label(table, report->ips.symbolizer, &place.site);
	table_line_label(table, place.line);
	table_text(table, *place.instruction.text ? place.instruction.text : NULL);
}

static uint64_t weight_of(void *context, uint32_t group)
{
	return ((const struct hot_report *)context)->by_group.items[group].events;
}

static void note_caveats(const struct hot_report *report)
{
	if (report->without_ip)
		note(&console_notes, "left out %" PRIu64 " samples that have no IP",
		     report->without_ip);
	if (report->without_period)
		note(&console_notes,
		     "%" PRIu64 " samples have no period, and count as one event each",
		     report->without_period);
	if (report->readings.scaled)
		note(&console_notes,
		     "%" PRIu64 " samples follow missing ones, so their groups' counts are scaled "
		     "to one period",
		     report->readings.scaled);
	if (report->rewound)
		note(&console_notes,
		     "%" PRIu64
		     " IPs were moved back by one instruction, through the newest branch",
		     report->rewound);
	for (size_t i = 0; report->grouping == CODE_BY_INSTRUCTION && i < report->rankings.count;
	     i++)
		if (!report->rankings.items[i].event->precision &&
		    !event_has_software_branches(report->rankings.items[i].event) &&
		    report->rankings.items[i].event->branch_source != PEBT_BRANCHES_TRACE)
			note(&console_notes,
			     "%s is not precise, so its IPs may lie past the instructions that "
			     "caused it",
			     event_label(report->rankings.items[i].event));
}

int show_hot(struct query *query)
{
	static const char *const things[] = { "functions", "lines", "instructions", "objects" };
	struct hot_report report = { (enum code_grouping)query->values[OPTION_HOT_GROUPING].number,
				     query->values[OPTION_HOT_SORT].number,
				     query->top,
				     { &query->symbolizer } };
	const struct ranked_view view = { data_columns, add_data,  text_columns,           add_text,
					  weight_of,    "samples", things[report.grouping] };
	struct pebt_error err;
	int status = STATUS_SUCCESS;

	if (hot_report_make(&report, &query->reading.inputs, &err) < 0) {
		status = fail_with(&err);
	} else if (!report.by_group.count) {
		status = fail_empty(
			"%s: nothing to show: %s", query->name,
			!report.ips.samples ? query_why_empty(query)
			: report.by_ip.count
				? "only branches, and no IP, lie in the selected code; `pebt "
				  "branches` shows them"
				: "its samples have no IPs; `pebt dump` shows what they do have");
	} else {
		note_caveats(&report);
		status = query_print(query, &report.rankings, &view, &report);
	}
	hot_report_free(&report);
	return status;
}

static int run(const struct options *options)
{
	return query_run(options, show_hot);
}

const struct command hot_command = {
	.name = "hot",
	.operands = "[TRACE...]",
	.summary = "Show the functions, lines or instructions that were sampled most",
	.example = "pebt hot run.pebt --by line",
	.options =
		(const enum option_id[]){ OPTION_HOT_GROUPING, OPTION_HOT_SORT, OPTION_TOP,
					  OPTION_TABLE_FORMAT, OPTION_BINARY, OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
