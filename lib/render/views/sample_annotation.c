/* SPDX-License-Identifier: MIT */
#include "render/views/sample_annotation.h"

#include "base/text.h"
#include "model/events.h"
#include "render/views/addresses.h"
#include "render/views/annotation.h"
#include "render/views/source_marker.h"

static const struct table_column text_columns[] = {
	{ .name = "", .is_optional = true },
	{ .name = "share", .is_numeric = true },
	{ .name = "samples", .is_numeric = true },
	{ .name = "address", .is_numeric = true },
	{ .name = "instruction" },
	{ 0 },
};

static void print_text(const struct document *document, struct sampled_walk walk,
		       struct source_marker *marker)
{
	const struct sampled_function *function = walk.function;
	struct buffer *out = document_bytes(document);
	struct table_printer table;

	put_address_label(out, marker->symbolizer, &function->start, true);
	put_plain(out, ": ");
	put_shown(out, event_label(pebt_query_event(walk.query, function->event_kind)));
	put_plain(out, ", ");
	put_count(out, function->total.count, "sample\n", "samples\n");
	table_begin(&table, document, text_columns);
	table.unknown_text = "";
	source_marker_restart(marker);
	while (sampled_walk_next(&walk)) {
		source_marker_begin_row(marker, &table, &walk.where);
		table_bar(&table, walk.tally.weight, function->heaviest);
		table_share(&table, walk.tally.weight,
			    walk.tally.count ? function->total.weight : 0);
		table_number(&table, walk.tally.count, walk.tally.count);
		table_address(&table, true, walk.where.address);
		table_text(&table, *walk.text.text ? walk.text.text : "(no code)");
	}
	table_end(&table);
}

bool sample_annotation_show(const struct document *document, struct pebt_query *query,
			    const sampled_functions *functions)
{
	struct source_marker marker = { .symbolizer = query_symbolizer(query) };
	bool as_text = format_is_for_people(document->format);
	struct table_printer table;

	if (!as_text)
		table_begin(&table, document, annotation_data_columns);
	array_each (function, functions) {
		struct sampled_walk walk = { .query = query, .function = function };

		put_plain(document_bytes(document),
			  as_text && function != functions->items ? "\n" : "");
		if (as_text)
			print_text(document, walk, &marker);
		while (!as_text && sampled_walk_next(&walk))
			annotation_add_data(
				&table, query_symbolizer(query),
				&(struct annotated_instruction){
					.event = pebt_query_event(query, function->event_kind),
					.count = walk.tally.count,
					.weight = walk.tally.weight,
					.where = walk.where,
					.text = walk.text.text });
	}
	if (!as_text)
		table_end(&table);
	return source_marker_finish(&marker);
}
