/* SPDX-License-Identifier: MIT */
#include "query.h"

#include "heap.h"
#include "model/events.h"
#include "prose.h"

enum {
	TEXT_ROWS = 20
};

int query_run(const struct options *options, int (*answer)(struct query *query))
{
	const struct option_value *values = options->values;
	struct query query = { options, values };
	struct reading *reading = &query.reading;
	int status;

	heap_prefer_huge_pages();
	status = reading_open_united(reading, options);
	query.symbolizer = (struct symbolizer){ &reading->inputs.catalog, &reading->search,
						&console_notes, reading_shown_places(reading) };
	query.format =
		(enum output_format)values[values[OPTION_BLOCK_FORMAT].given ? OPTION_BLOCK_FORMAT
									     : OPTION_TABLE_FORMAT]
			.number;
	query.top = values[OPTION_TOP].given || query.format != FORMAT_TEXT
			    ? values[OPTION_TOP].number
			    : TEXT_ROWS;
	query.name = reading->paths.count == 1 ? reading->paths.items[0] : "the inputs";
	if (status == STATUS_SUCCESS)
		status = answer(&query);
	if (status == STATUS_SUCCESS && symbolizer_failed(&query.symbolizer))
		status = fail("out of memory");
	symbolizer_free(&query.symbolizer);
	return reading_close(reading, status);
}

int query_again(const struct query *first, int (*answer)(struct query *query))
{
	struct query query = *first;
	struct inputs *inputs = &query.reading.inputs;
	int status;

	*inputs = inputs_again(&first->reading.inputs);
	inputs->settings.filter = first->reading.inputs.settings.filter;
	query.symbolizer = (struct symbolizer){ &inputs->catalog, first->symbolizer.search,
						&console_notes, first->symbolizer.selection };
	status = answer(&query);
	if (status == STATUS_SUCCESS && symbolizer_failed(&query.symbolizer))
		status = fail("out of memory");
	symbolizer_free(&query.symbolizer);
	inputs_close(inputs);
	return status;
}

const char *query_why_empty(const struct query *query)
{
	return query->reading.inputs.settings.filter ? "no sample matches the selection; `pebt "
						       "info` and `pebt hot` show what there is"
						     : "there are no samples";
}

static void print_data(enum output_format format, const ranking_list *rankings,
		       const struct ranked_view *view, void *context)
{
	struct table_printer table;

	table_begin(&table, format, view->data_columns);
	for (size_t i = 0; i < rankings->count; i++) {
		const struct ranking *ranking = &rankings->items[i];

		for (size_t place = 0; place < ranking->top.count; place++) {
			table_text(&table, ranking->event->name);
			view->add_data(context, &table, ranking, ranking->top.items[place]);
		}
	}
	table_end(&table);
}

static void print_heading(enum output_format format, const struct ranking *ranking,
			  const struct ranked_view *view)
{
	struct buffer *out = begin_paragraph(format);

	put_name(format, event_label(ranking->event));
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
	end_paragraph(format);
}

static void print_text(const struct query *query, const struct ranking *ranking,
		       const struct ranked_view *view, void *context)
{
	struct table_printer table;
	uint64_t heaviest = 0;

	for (size_t place = 0; place < ranking->top.count; place++)
		heaviest = max_u64(heaviest, view->weight_of(context, ranking->top.items[place]));
	print_heading(query->format, ranking, view);
	table_begin(&table, query->format, view->text_columns);
	table.functions = query->listed_functions;
	for (size_t place = 0; place < ranking->top.count; place++) {
		uint64_t weight = view->weight_of(context, ranking->top.items[place]);

		table_bar(&table, weight, heaviest);
		table_share(&table, weight, ranking->total.weight);
		view->add_text(context, &table, ranking->top.items[place]);
	}
	table_end(&table);
}

int query_print(const struct query *query, const ranking_list *rankings,
		const struct ranked_view *view, void *context)
{
	const char *gap = "";

	if (!rankings_total(rankings).count && query->symbolizer.selection)
		return fail_empty(
			"%s: nothing to show: the selection keeps some samples, but none of "
			"the %s lies in the code that it names",
			query->name, view->rows);
	if (!format_is_for_people(query->format))
		print_data(query->format, rankings, view, context);
	for (size_t i = 0; format_is_for_people(query->format) && i < rankings->count; i++) {
		if (!rankings->items[i].distinct)
			continue;
		put_plain(results(), gap);
		print_text(query, &rankings->items[i], view, context);
		gap = "\n";
	}
	return STATUS_SUCCESS;
}

void table_mispredicts(struct table_printer *table, const struct tally *tally)
{
	table_number(table, tally->predictions, tally->mispredicts);
	table_share(table, tally->mispredicts, tally->predictions);
}

void note_if_unmeasured(bool is_measured, const char *measure)
{
	if (!is_measured)
		note(&console_notes,
		     "there is no %s to sort by, so the rows are in order of weight", measure);
}

struct tally rankings_total(const ranking_list *rankings)
{
	struct tally all = { 0 };

	for (size_t i = 0; i < rankings->count; i++)
		tally_add(&all, &rankings->items[i].total);
	return all;
}
