/* SPDX-License-Identifier: MIT */
#include "analysis/branches.h"

#include <inttypes.h>

#include "commands.h"
#include "reading.h"
#include "sites.h"

enum {
	TEXT_ROWS = 20
};

static const struct table_column data_columns[] = {
	{ "event" },       { "count" },           { "weight" },        { "share" },
	{ "mispredicts" }, { "mispredict_rate" }, { "cycles" },        { "total_cycles" },
	{ "kind" },        SITE_COLUMNS("from_"), SITE_COLUMNS("to_"),
};

/* The first is for terminals only. */
static const struct table_column text_columns[] = {
	{ "" },
	{ "share", true },
	{ "count", true },
	{ "mispredicted", true },
	{ "cycles", true },
	{ "kind" },
	{ "from" },
	{ "to" },
};

static void add_data_row(struct table_printer *table, const struct branch_report *report,
			 const struct ranking *ranking, const struct branch_row *row)
{
	const struct tally *tally = row->tally;

	table_text(table, ranking->event->name);
	table_number(table, true, tally->count);
	table_number(table, true, tally->weight);
	table_share(table, tally->weight, ranking->total.weight);
	table_number(table, tally->predictions, tally->mispredicts);
	table_share(table, tally->mispredicts, tally->predictions);
	table_mean(table, tally->cycles, tally->timed);
	table_number(table, tally->timed, tally->cycles);
	table_text(table, branch_type_name(row->type));
	table_site_fields(table, report->symbolizer, &row->from, row->has_from_address);
	table_site_fields(table, report->symbolizer, &row->to, row->has_to_address);
}

static void print_data(const struct branch_report *report, enum output_format format)
{
	struct table_printer table;

	table_begin(&table, format, data_columns, COUNT_OF(data_columns));
	for (size_t i = 0; i < report->rankings.count; i++) {
		const struct ranking *ranking = &report->rankings.items[i];

		for (size_t place = 0; place < ranking->top.count; place++) {
			struct branch_row row =
				branch_report_row(report, ranking->top.items[place]);

			add_data_row(&table, report, ranking, &row);
		}
	}
	table_end(&table);
}

static void print_heading(const struct branch_report *report, const struct ranking *ranking)
{
	static const char *const things[] = { "distinct branches", "pairs of functions",
					      "pairs of objects" };
	struct buffer *out = results();

	put_shown(out, ranking->event->name ? ranking->event->name : "unnamed event");
	put_plain(out, ": ");
	put_grouped(out, ranking->total.count);
	put_plain(out, ranking->event->branch_source == PEBT_BRANCHES_STEPPED
			       ? " software-made entries; "
			       : " entries; ");
	put_grouped(out, ranking->top.count);
	put_plain(out, " of ");
	put_grouped(out, ranking->distinct);
	put_format(out, " %s\n", things[report->grouping]);
}

static void print_ranking(const struct branch_report *report, const struct ranking *ranking)
{
	size_t hidden = results_go_to_terminal() ? 0 : 1;
	struct table_printer table;
	uint64_t heaviest = 0;

	for (size_t place = 0; place < ranking->top.count; place++)
		heaviest = max_u64(heaviest,
				   report->counts->tallies.items[ranking->top.items[place]].weight);
	print_heading(report, ranking);
	table_begin(&table, FORMAT_TEXT, text_columns + hidden, COUNT_OF(text_columns) - hidden);
	for (size_t place = 0; place < ranking->top.count; place++) {
		struct branch_row row = branch_report_row(report, ranking->top.items[place]);

		if (!hidden)
			table_bar(&table, row.tally->weight, heaviest);
		table_share(&table, row.tally->weight, ranking->total.weight);
		table_number(&table, true, row.tally->count);
		table_share(&table, row.tally->mispredicts, row.tally->predictions);
		table_mean(&table, row.tally->cycles, row.tally->timed);
		table_text(&table, branch_type_name(row.type));
		table_site_label(&table, report->symbolizer, &row.from, row.has_from_address);
		table_site_label(&table, report->symbolizer, &row.to, row.has_to_address);
	}
	table_end(&table);
}

static void note_caveats(const struct branch_counts *counts)
{
	for (enum artefact artefact = ARTEFACT_NONE + 1; artefact < ARTEFACT_COUNT; artefact++)
		if (counts->artefacts[artefact])
			note(&console_notes, "left out %" PRIu64 " %s (--raw counts them)",
			     counts->artefacts[artefact], artefact_name(artefact));
	if (counts->uses_attributed)
		note(&console_notes,
		     "some anonymous huge pages are attributed to the file whose text they lie in");
	for (uint32_t kind = 0; kind < counts->identities.events.count; kind++)
		if (identities_event(&counts->identities, kind)->branch_filter &
		    BRANCH_FILTER_CALL_STACK)
			note(&console_notes, "the stacks are in call-stack mode, so they hold open "
					     "calls, not recent branches");
}

/* An order by something that was never measured would look like a finding. */
static const char *missing_measure(const struct branch_report *report)
{
	struct tally all = { 0 };

	for (size_t i = 0; i < report->rankings.count; i++)
		tally_add(&all, &report->rankings.items[i].total);
	if (report->order == ORDER_MISPREDICTS || report->order == ORDER_MISPREDICT_RATE)
		return all.predictions ? NULL : "prediction";
	if (report->order == ORDER_MEAN_CYCLES || report->order == ORDER_TOTAL_CYCLES)
		return all.timed ? NULL : "cycle counts";
	return NULL;
}

static int report_on(struct branch_counts *counts, struct symbolizer *symbolizer,
		     const struct options *options)
{
	const struct option_value *values = options->values;
	enum output_format format = (enum output_format)values[OPTION_TABLE_FORMAT].number;
	struct branch_report report = {
		.grouping = (enum branch_grouping)values[OPTION_BRANCH_GROUPING].number,
		.order = (enum branch_order)values[OPTION_BRANCH_SORT].number,
		.top = values[OPTION_TOP].given || format != FORMAT_TEXT ? values[OPTION_TOP].number
									 : TEXT_ROWS,
		.symbolizer = symbolizer,
	};
	bool ok = branch_report_make(&report, counts);

	if (ok && missing_measure(&report))
		note(&console_notes,
		     "these branches have no %s, so the rows are in order of weight",
		     missing_measure(&report));
	if (ok && format != FORMAT_TEXT)
		print_data(&report, format);
	for (size_t i = 0; ok && format == FORMAT_TEXT && i < report.rankings.count; i++) {
		put_plain(results(), i ? "\n" : "");
		print_ranking(&report, &report.rankings.items[i]);
	}
	branch_report_free(&report);
	return ok && !symbolizer->arena.failed ? STATUS_SUCCESS : fail("out of memory");
}

static int fail_without_branches(const struct inputs *inputs, const struct branch_counts *counts)
{
	const char *name = inputs->path_count == 1 ? inputs->paths[0] : "the inputs";

	if (!counts->samples)
		return fail("%s: no branches to show: there are no samples", name);
	return fail("%s: no branches to show: its %" PRIu64
		    " samples have none (perf records them with -b); "
		    "`pebt info` and `pebt dump` show what they do have",
		    name, counts->samples);
}

static int run(const struct options *options)
{
	struct branch_counts counts = { .options.raw = options->values[OPTION_RAW].given };
	struct search_path search = search_path_from(options);
	struct inputs inputs = inputs_from(options);
	struct symbolizer symbolizer = { .catalog = &inputs.catalog,
					 .search = &search,
					 .notes = &console_notes };
	struct pebt_error err;
	int status;

	if (search_path_check(&search, &err) < 0 ||
	    branch_counts_read(&counts, &inputs, &err) < 0) {
		status = fail_with(&err);
	} else {
		note_caveats(&counts);
		status = counts.tallies.count ? report_on(&counts, &symbolizer, options)
					      : fail_without_branches(&inputs, &counts);
	}
	if (status == STATUS_SUCCESS)
		status = status_after(&inputs);
	symbolizer_free(&symbolizer);
	inputs_close(&inputs);
	branch_counts_free(&counts);
	return status;
}

const struct command branches_command = {
	.name = "branches",
	.operands = "[TRACE...]",
	.summary = "Show the hottest branches",
	.example = "pebt branches run.pebt --sort mispredicts --top 10",
	.options = (const enum option_id[]){ OPTION_BRANCH_SORT, OPTION_BRANCH_GROUPING, OPTION_RAW,
					     OPTION_TOP, OPTION_TABLE_FORMAT, OPTION_BINARY,
					     OPTION_SYSROOT, 0 },
	.run = run,
};
