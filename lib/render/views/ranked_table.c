/* SPDX-License-Identifier: MIT */

#include "render/views/ranked_table.h"

#include "model/events.h"
#include "render/text/prose.h"

static void print_data(const struct document *document, const ranking_list *rankings,
		       const struct ranked_view *view, void *context)
{
	struct table_printer table;

	table_begin(&table, document, view->data_columns);
	for (size_t i = 0; i < rankings->count; i++) {
		const struct ranking *ranking = &rankings->items[i];

		for (size_t position = 0; position < ranking->top.count; position++) {
			table_text(&table, ranking->event->name);
			view->add_data(context, &table, ranking, ranking->top.items[position]);
		}
	}
	table_end(&table);
}

static void print_heading(const struct document *document, const struct ranking *ranking,
			  const struct ranked_view *view)
{
	struct buffer *out = begin_paragraph(document);

	put_name(document, event_label(ranking->event));
	put_plain(out, ": ");
	put_grouped(out, ranking->total.count);
	put_format(out, " %s%s; ",
		   view->uses_stacks && event_has_software_branches(ranking->event)
			   ? "software-made "
			   : "",
		   view->counted);
	put_grouped(out, ranking->top.count);
	put_plain(out, " of ");
	put_grouped(out, ranking->distinct);
	put_format(out, " %s", view->rows);
	end_paragraph(document);
}

const char *unit_of_events(const struct pebt_event *event, bool lacks_periods)
{
	const char *generic = generic_event_name(event->type, event->config);

	/* Software branches come with perf's dummy event. */
	return lacks_periods || !generic || strcmp(generic, "dummy") == 0 ? "events"
	       : event_is_clock(event)                                    ? "ns"
									  : generic;
}

static void print_text(const struct document *document, const struct ranking *ranking,
		       const struct ranked_view *view, void *context)
{
	const char *unit = unit_of_events(ranking->event, view->lacks_periods);
	struct table_column columns[MAX_TABLE_COLUMNS + 1] = { 0 };
	bool is_time = strcmp(unit, "ns") == 0;
	struct table_printer table;
	uint64_t heaviest = 0;

	for (size_t i = 0; view->text_columns[i].name; i++) {
		columns[i] = view->text_columns[i];
		if (columns[i].counts_events)
			columns[i].name = is_time ? "ms" : unit;
	}

	for (size_t position = 0; position < ranking->top.count; position++)
		heaviest =
			max_u64(heaviest, view->weight_of(context, ranking->top.items[position]));
	print_heading(document, ranking, view);
	table_begin(&table, document, columns);
	table.counts_nanoseconds = is_time;
	for (size_t position = 0; position < ranking->top.count; position++) {
		uint64_t weight = view->weight_of(context, ranking->top.items[position]);

		table_bar(&table, weight, heaviest);
		table_share(&table, weight, ranking->total.weight);
		view->add_text(context, &table, ranking->top.items[position]);
	}
	table_end(&table);
}

int ranked_table_show(const struct document *document, const struct pebt_query *query,
		      const ranking_list *rankings, const struct ranked_view *view, void *context,
		      struct pebt_error *err)
{
	const char *gap = "";

	if (!rankings_total(rankings).count && query_symbolizer(query)->selection)
		return nothing_to_show(
			err,
			"%s: nothing to show: the selection keeps some samples, but none of "
			"the %s lies in the code that it names",
			query_name(query), view->rows);
	if (!format_is_for_people(document->format))
		print_data(document, rankings, view, context);
	for (size_t i = 0; format_is_for_people(document->format) && i < rankings->count; i++) {
		if (!rankings->items[i].distinct)
			continue;
		put_plain(document_bytes(document), gap);
		print_text(document, &rankings->items[i], view, context);
		gap = "\n";
	}
	return 0;
}

void table_mispredicts(struct table_printer *table, const struct tally *tally)
{
	table_number(table, tally->predictions, tally->mispredicts);
	table_share(table, tally->mispredicts, tally->predictions);
}

void note_if_unmeasured(const struct notes *notes, bool is_measured, const char *measure)
{
	if (!is_measured)
		note(notes, "there is no %s to sort by, so the rows are in order of weight",
		     measure);
}
