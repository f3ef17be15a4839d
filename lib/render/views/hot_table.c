/* SPDX-License-Identifier: MIT */
/* The table of `pebt hot`. */
#include "render/views/answers.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "model/events.h"
#include "model/mappings.h"
#include "render/views/view.h"
#include "table/addresses.h"

static struct code_label label_of(const struct hot_report *report, const struct hot_row *row)
{
	struct code_label label = sampled_ips_label(&report->stacks.ips, row->group);

	if (report->with_children && (row->inlined || report->grouping == CODE_BY_LINE)) {
		label.line = row->line;
		label.inlined = row->inlined;
	}
	return label;
}

static void put_own_line(struct buffer *out, const struct hot_row *row, struct source_line shown)
{
	if (!row->own_line.file || source_lines_match(row->own_line, shown))
		return;
	put_line_label(out, row->own_line);
	if (row->own_events < row->tally.events)
		put_format(out, " (%u%%)",
			   (unsigned)(100 * (double)row->own_events / (double)row->tally.events));
}

static void put_frame(struct result_table *table, const struct hot_row *row,
		      const struct symbolized *where)
{
	if (row->inlined) {
		put_function_label(&table->label, table->symbolizer, row->inlined);
		put_plain(&table->label, " inlined in ");
	}
	put_address_label(&table->label, table->symbolizer, where, true);
}

static void describe(struct result_table *table, void *context, const struct ranking *ranking,
		     uint32_t number)
{
	const struct hot_report *report = context;
	const struct hot_row *row = &report->rows.items[number];
	const char *unit = unit_of_events(ranking->event, report->stacks.without_period);
	struct code_label label = label_of(report, row);
	uint64_t events = row->tally.events, total = ranking->total.weight;
	bool is_by_function = report->grouping == CODE_BY_FUNCTION;
	const struct source_line no_line = { 0 };

	COUNT_COLUMN(table, "events", true, events);
	SHARE_COLUMN(table, "share", ratio_of(events, total));
	COUNT_COLUMN(table, "samples", true, row->tally.samples);
	COUNT_COLUMN(table, "inexact", true, row->inexact);
	address_columns(table, "", &label.where);
	line_columns(table, "", label.line);
	TEXT_COLUMN(table, "instruction", unless_empty(label.instruction.text));
	TEXT_COLUMN(table, "unit", unit);
	TEXT_COLUMN(table, "inlined", symbolizer_demangle(table->symbolizer, label.inlined));
	if (report->with_children) {
		bool only_calls = row->inlined && !row->tally.samples;

		SHARE_COLUMN(table, NULL, only_calls ? NAN : ratio_of(events, total),
			     SHOWN("self", ESSENTIAL));
		COUNT_COLUMN(table, "total_events", true, row->total_events, SHOWN_AS_EVENTS(unit));
		SHARE_COLUMN(table, "total_share", ratio_of(row->total_events, total));
		LINE_LABEL_COLUMN(table, label.line,
				  SHOWN_IF_KNOWN("source", report->grouping == CODE_BY_LINE
								   ? ESSENTIAL
								   : USEFUL));
		LABEL_COLUMN(table, put_frame(table, row, &label.where), SHOWN("where", ESSENTIAL),
			     .extra = EXTRA_OBJECT);
		return;
	}
	line_columns(table, "own_", row->own_line);
	SHARE_COLUMN(table, "own_share",
		     row->own_line.file ? ratio_of(row->own_events, events) : NAN);
	COUNT_COLUMN(table, NULL, true, events, SHOWN_AS_EVENTS(unit));
	COUNT_COLUMN(table, NULL, !event_is_exact(ranking->event), row->tally.samples,
		     SHOWN_IF_KNOWN("samples", USEFUL));
	COUNT_COLUMN(table, NULL, ranking->event->precision && row->inexact, row->inexact,
		     SHOWN_IF_KNOWN("inexact", USEFUL));
	ADDRESS_LABEL_COLUMN(table, &label.where, SHOWN("where", ESSENTIAL));
	/* If the two lines are the same, only the one that a narrow terminal keeps is shown. */
	LINE_LABEL_COLUMN(table,
			  is_by_function && source_lines_match(row->own_line, label.line)
				  ? no_line
				  : label.line,
			  SHOWN_IF_KNOWN("source", is_by_function ? USEFUL : ESSENTIAL));
	LABEL_COLUMN(table, put_own_line(&table->label, row, is_by_function ? no_line : label.line),
		     SHOWN_IF_KNOWN("your line", IMPORTANT));
	TEXT_COLUMN(table, NULL, unless_empty(label.instruction.text),
		    SHOWN_IF_KNOWN("instruction", ESSENTIAL));
	FUNCTION_LABEL_COLUMN(table, label.inlined, SHOWN_IF_KNOWN("inlined", USEFUL));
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
		    !event_is_exact(report->rankings.items[i].event) &&
		    !report->rankings.items[i].event->model &&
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
		.describe = describe,
		.rows = things[report->grouping],
		.share_heading = report->with_children ? "total" : NULL,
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
