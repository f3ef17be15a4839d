/* SPDX-License-Identifier: MIT */

#include "render/views/annotation.h"

#include "analysis/blocks/blocks.h"
#include "render/views/ranked_table.h"

enum {
	MAX_TARGETS_SHOWN = 3
};

struct annotating {
	const struct block_counts *counts;
	const struct listing *listing;
	struct table_printer table;
	struct block_row row;
	struct source_line shown_line;
};

static const struct table_column data_columns[] = {
	{ .name = "event" },
	{ .name = "count" },
	{ .name = "weight" },
	{ .name = "block" },
	ADDRESS_COLUMNS(""),
	LINE_COLUMNS(""),
	{ .name = "instruction" },
	{ .name = "taken_share" },
	{ .name = "mispredict_rate" },
	{ .name = "mispredicts" },
	{ 0 },
};

static const struct table_column text_columns[] = {
	{ .name = "", .is_optional = true },
	{ .name = "count", .is_numeric = true },
	{ .name = "taken", .is_numeric = true, .is_optional = true },
	MISPREDICT_COLUMNS,
	{ .name = "cycles", .is_numeric = true, .is_optional = true },
	{ .name = "address", .is_numeric = true },
	{ .name = "instruction" },
	{ .name = "source", .is_optional = true },
	{ .name = "goes to", .is_optional = true },
	{ 0 },
};

static const struct pebt_event *event_of(const struct annotating *annotating)
{
	return identities_event(annotating->counts->counts->identities,
				annotating->listing->blocks.items->event_kind);
}

static void add_taken_share(struct table_printer *table, const struct instruction_walk *at)
{
	const struct block_row *row = at->block;

	table_share(table, row->taken.weight,
		    at->is_last && block_row_is_conditional(row) ? row->counted->weight : 0);
}

/* Only a block's last instruction can be a branch. */
static struct tally taken_at(const struct instruction_walk *at)
{
	return at->is_last ? at->block->taken : (struct tally){ 0 };
}

static void add_data(struct annotating *annotating, const struct instruction_walk *at)
{
	struct table_printer *table = &annotating->table;
	struct tally taken = taken_at(at);

	table_text(table, event_of(annotating)->name);
	table_number(table, true, at->block->counted->count);
	table_number(table, true, at->block->counted->weight);
	table_address(table, true, at->block->span.address);
	table_address_fields(table, annotating->counts->symbolizer, &at->where);
	table_line_fields(table, symbolized_line(&at->where));
	table_text(table, *at->text.text ? at->text.text : NULL);
	add_taken_share(table, at);
	table_share(table, taken.mispredicts, taken.predictions);
	table_number(table, taken.predictions, taken.mispredicts);
}

/* A branch within the function shows its own target. Others are named, with their shares. */
static void add_targets(struct annotating *annotating, const struct instruction_walk *at)
{
	const struct block_row *row = at->block;
	struct buffer *out;
	size_t shown = 0;

	if (!at->is_last || !row->taken.count ||
	    (row->last->is_direct && annotating->listing->start.symbol &&
	     span_holds(annotating->listing->start.symbol->span, row->last->target))) {
		table_unknown(&annotating->table);
		return;
	}
	out = table_begin_cell(&annotating->table);
	array_each (next, &row->successors) {
		if (!next->is_taken || shown++ >= MAX_TARGETS_SHOWN)
			continue;
		put_plain(out, shown > 1 ? ", " : "");
		put_address_label(out, annotating->counts->symbolizer, &next->where,
				  next->where.dso != row->start.dso);
		if (next->weight < row->taken.weight)
			put_format(out, " %.0f%%",
				   100 * (double)next->weight / (double)row->taken.weight);
	}
	if (shown > MAX_TARGETS_SHOWN)
		put_format(out, " and %zu more", shown - MAX_TARGETS_SHOWN);
	table_end_cell(&annotating->table);
}

static void add_text(struct annotating *annotating, const struct instruction_walk *at)
{
	struct table_printer *table = &annotating->table;
	const struct block_row *row = at->block;
	struct tally taken = taken_at(at);
	struct source_line line = symbolized_line(&at->where), *shown = &annotating->shown_line;
	bool is_new_line = line.file && (!shown->file || line.line != shown->line ||
					 strcmp(line.file, shown->file) != 0);

	table_bar(table, row->counted->weight, annotating->listing->heaviest);
	table_number(table, at->is_first, row->counted->count);
	add_taken_share(table, at);
	table_mispredicts(table, &taken);
	table_mean(table, row->cycles.sum, at->is_last ? row->cycles.count : 0);
	if (at->is_first)
		table_mark_address(table, &annotating->listing->start, &at->where.address);
	table_address(table, true, at->where.address);
	table_text(table, *at->text.text ? at->text.text : "(no code)");
	table_line_label(table, is_new_line ? line : (struct source_line){ 0 });
	add_targets(annotating, at);
	*shown = line;
}

static bool add_blocks(struct annotating *annotating,
		       void (*add)(struct annotating *, const struct instruction_walk *))
{
	for (size_t i = 0; i < annotating->listing->blocks.count; i++) {
		struct instruction_walk walk = { .block = &annotating->row };

		if (!block_row_fill(&annotating->row, annotating->counts,
				    &annotating->listing->blocks.items[i]))
			return false;
		if (!annotating->row.instructions)
			add(annotating, &(struct instruction_walk){ .block = &annotating->row,
								    .where = annotating->row.start,
								    .is_first = true,
								    .is_last = true });
		while (instruction_walk_next(&walk))
			add(annotating, &walk);
	}
	return true;
}

static void print_heading(struct buffer *out, const struct annotating *annotating)
{
	const struct pebt_event *event = event_of(annotating);

	put_address_label(out, annotating->counts->symbolizer, &annotating->listing->start, true);
	put_plain(out, ": ");
	put_shown(out, event_label(event));
	put_plain(out, event_has_software_branches(event) ? ", software-made branches\n" : "\n");
}

static bool print_text(const struct document *document, struct annotating *annotating)
{
	bool ok;

	if (document->format == FORMAT_TEXT)
		print_heading(document_bytes(document), annotating);
	table_begin(&annotating->table, document, text_columns);
	annotating->table.unknown_text = "";
	annotating->table.keeps_order = true;
	annotating->shown_line.file = NULL;
	ok = add_blocks(annotating, add_text);
	table_end(&annotating->table);
	return ok;
}

bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings)
{
	struct annotating annotating = { .counts = counts };
	bool as_text = format_is_for_people(document->format), ok = true;

	if (!as_text)
		table_begin(&annotating.table, document, data_columns);
	for (size_t i = 0; ok && i < listings->count; i++) {
		annotating.listing = &listings->items[i];
		put_plain(document_bytes(document), as_text && i ? "\n" : "");
		ok = as_text ? print_text(document, &annotating)
			     : add_blocks(&annotating, add_data);
	}
	if (!as_text)
		table_end(&annotating.table);
	block_row_free(&annotating.row);
	return ok;
}
