/* SPDX-License-Identifier: MIT */
#include "analysis/branches.h"

#include "commands.h"
#include "stack_notes.h"

static const struct table_column data_columns[] = {
	{ "event" },
	{ "count" },
	{ "weight" },
	{ "share" },
	{ "mispredicts" },
	{ "mispredict_rate" },
	{ "cycles" },
	{ "total_cycles" },
	{ "kind" },
	SITE_COLUMNS("from_"),
	SITE_COLUMNS("to_"),
	LINE_COLUMNS("from_"),
	LINE_COLUMNS("to_"),
	{ "taken_share" },
	{ "targets" },
	{ "target_share" },
	{ 0 },
};

static void add_data(void *context, struct table_printer *table, const struct ranking *ranking,
		     uint32_t number)
{
	const struct branch_report *report = context;
	struct branch_row row = branch_report_row(report, number);
	const struct tally *tally = row.tally;

	table_number(table, true, tally->count);
	table_number(table, true, tally->weight);
	table_share(table, tally->weight, ranking->total.weight);
	table_mispredicts(table, tally);
	table_mean(table, tally->cycles, tally->timed);
	table_number(table, tally->timed, tally->cycles);
	table_text(table, branch_type_name(row.type));
	table_site_fields(table, report->symbolizer, &row.from);
	table_site_fields(table, report->symbolizer, &row.to);
	table_line_fields(table, row.from_line);
	table_line_fields(table, row.to_line);
	table_share(table, row.outcome.taken, row.outcome.reached);
	table_number(table, row.outcome.targets, row.outcome.targets);
	table_share(table, tally->weight, row.outcome.all_targets);
}

static const struct table_column text_columns[] = {
	SHARE_COLUMNS,
	{ "count", true },
	MISPREDICT_COLUMNS,
	{ "cycles", true, true },
	{ "kind", false, true },
	{ "taken", true, true },
	{ "targets", true, true },
	{ "from" },
	{ "to" },
	{ "source", false, true },
	{ 0 },
};

static void add_text(void *context, struct table_printer *table, uint32_t number)
{
	const struct branch_report *report = context;
	struct branch_row row = branch_report_row(report, number);
	struct outcome outcome = row.outcome;

	table_number(table, true, row.tally->count);
	table_mispredicts(table, row.tally);
	table_mean(table, row.tally->cycles, row.tally->timed);
	table_text(table, branch_type_name(row.type));
	if (outcome.reached)
		table_share(table, outcome.taken, outcome.reached);
	else
		table_share(table, row.tally->weight, outcome.all_targets);
	table_number(table, outcome.targets, outcome.targets);
	table_site_label(table, report->symbolizer, &row.from);
	table_site_label(table, report->symbolizer, &row.to);
	table_line_label(table, row.from_line);
}

static uint64_t weight_of(void *context, uint32_t number)
{
	return ((const struct branch_report *)context)->table->tallies.items[number].tally.weight;
}

static void note_caveats(const struct branch_counts *counts)
{
	note_artefacts(counts, " (--raw counts them)");
	note_attribution(counts);
	for (uint32_t kind = 0; kind < counts->identities.events.count; kind++) {
		const struct pebt_event *event = identities_event(&counts->identities, kind);

		if (event_why_no_ranges(event))
			note(&console_notes, "%s gives no taken shares: %s", event_label(event),
			     event_why_no_ranges(event));
	}
}

static int report_on(struct query *query, const struct branch_counts *counts)
{
	static const char *const things[] = { "distinct branches", "pairs of functions",
					      "pairs of objects" };
	struct branch_report report = {
		(enum branch_grouping)query->values[OPTION_BRANCH_GROUPING].number,
		(enum branch_order)query->values[OPTION_BRANCH_SORT].number, query->top,
		&query->symbolizer
	};
	const struct ranked_view view = { data_columns,
					  add_data,
					  text_columns,
					  add_text,
					  weight_of,
					  "entries",
					  things[report.grouping],
					  true };
	bool ok = branch_report_make(&report, counts);
	struct tally total = rankings_total(&report.rankings);
	int status;

	if (report.order == ORDER_MISPREDICTS || report.order == ORDER_MISPREDICT_RATE)
		note_if_unmeasured(total.predictions, "prediction");
	if (report.order == ORDER_MEAN_CYCLES || report.order == ORDER_TOTAL_CYCLES)
		note_if_unmeasured(total.timed, "cycle count");
	status = ok ? query_print(query, &report.rankings, &view, &report) : fail("out of memory");
	branch_report_free(&report);
	return status;
}

int show_branches(struct query *query)
{
	struct branch_counts counts = {
		.options = { .raw = query->values[OPTION_RAW].given,
			     .with_ranges =
				     query->values[OPTION_BRANCH_GROUPING].number == BY_BRANCH }
	};
	struct pebt_error err;
	int status;

	if (branch_counts_read(&counts, &query->reading.inputs, &err) < 0) {
		status = fail_with(&err);
	} else {
		note_caveats(&counts);
		status = counts.branches.tallies.count
				 ? report_on(query, &counts)
				 : fail_without_branches(query, &counts, "branches");
	}
	branch_counts_free(&counts);
	return status;
}

static int run(const struct options *options)
{
	return query_run(options, show_branches);
}

const struct command branches_command = {
	.name = "branches",
	.operands = "[TRACE...]",
	.summary = "Show the hottest branches",
	.example = "pebt branches run.pebt --sort mispredicts --top 10",
	.options = (const enum option_id[]){ OPTION_BRANCH_SORT, OPTION_BRANCH_GROUPING, OPTION_RAW,
					     OPTION_TOP, OPTION_TABLE_FORMAT, OPTION_BINARY,
					     OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
