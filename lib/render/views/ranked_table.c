/* SPDX-License-Identifier: MIT */
/* Prints the ranked tables that most views consist of, one for each kind of event. */
#include "model/events.h"
#include "render/text/prose.h"
#include "render/views/view.h"

static void add_rows(struct result_table *table, const struct ranking *ranking,
		     const struct ranked_view *view, void *context)
{
	uint64_t heaviest = 0;

	table->sorted_by = view->sorted_by;
	for (size_t i = 0; i < ranking->top.count; i++)
		heaviest = max_u64(heaviest, ranking->weights.items[i]);
	for (size_t i = 0; i < ranking->top.count; i++) {
		TEXT_COLUMN(table, "event", ranking->event->name);
		bar_column(table, ranking->weights.items[i], heaviest);
		SHARE_COLUMN(table, NULL,
			     ratio_of(ranking->weights.items[i], ranking->total.weight),
			     SHOWN(view->share_heading ? view->share_heading : "share", ESSENTIAL));
		view->describe(table, context, ranking, ranking->top.items[i]);
		table_end_row(table);
	}
}

static void print_heading(const struct document *document, const struct ranking *ranking,
			  const struct ranked_view *view)
{
	struct buffer *out = begin_paragraph(document);

	put_name(document, event_label(ranking->event));
	put_plain(out, ": ");
	put_grouped(out, ranking->total.count);
	put_format(out, " %s%s%s; ",
		   view->uses_stacks && event_has_software_branches(ranking->event)
			   ? "software-made "
			   : "",
		   view->counted                    ? view->counted
		   : event_is_exact(ranking->event) ? "counted"
						    : "samples",
		   view->shows_mispredicts ? prediction_caveat(ranking->event) : "");
	put_grouped(out, ranking->top.count);
	put_plain(out, " of ");
	put_grouped(out, ranking->distinct);
	put_format(out, " %s", view->rows);
	end_paragraph(document);
}

const char *unit_of_events(const struct pebt_event *event, bool lacks_periods)
{
	const char *generic = generic_event_name(event->type, event->config);

	if (event_is_wait(event))
		return "ns";
	/* Software branches come with perf's dummy event. */
	return lacks_periods || !generic || strcmp(generic, "dummy") == 0 ? "events"
	       : event_is_clock(event)                                    ? "ns"
									  : generic;
}

int ranked_table_show(const struct document *document, const struct pebt_query *query,
		      const ranking_list *rankings, const struct ranked_view *view, void *context,
		      struct pebt_error *err)
{
	struct result_table table;
	size_t rows = 0;

	if (!rankings_total(rankings).count && query_symbolizer(query)->selection)
		return nothing_to_show(
			err,
			"%s: nothing to show: the selection keeps some samples, but none of "
			"the %s lies in the code that it names",
			query_name(query), view->rows);
	array_each (ranking, rankings)
		rows += ranking->top.count;
	if (!rows)
		return nothing_to_show(err, "%s: nothing to show: it has no %s", query_name(query),
				       view->rows);
	if (!format_is_for_people(document->format)) {
		table_begin(&table, document, query_symbolizer(query));
		array_each (ranking, rankings)
			add_rows(&table, ranking, view, context);
		table_end(&table);
		return 0;
	}
	each_draft (document, query) {
		const char *gap = "";

		array_each (ranking, rankings) {
			if (!ranking->distinct)
				continue;
			put_plain(document_bytes(document), gap);
			print_heading(document, ranking, view);
			table_begin(&table, document, query_symbolizer(query));
			add_rows(&table, ranking, view, context);
			table_end(&table);
			gap = "\n";
		}
	}
	return 0;
}

void note_if_unmeasured(const struct notes *notes, bool is_measured, const char *measure)
{
	if (!is_measured)
		note(notes, "there is no %s to sort by, so the rows are in order of weight",
		     measure);
}
