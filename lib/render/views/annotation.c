/* SPDX-License-Identifier: MIT */

#include "render/views/annotation.h"

#include "analysis/blocks/blocks.h"
#include "render/views/ranked_table.h"
#include "render/views/source_marker.h"

enum {
	MAX_TARGETS_SHOWN = 3
};

struct annotating {
	const struct block_counts *counts;
	const struct listing *listing;
	struct table_printer table;
	struct block_row row;
	struct source_marker marker;
};

const struct table_column annotation_data_columns[] = {
	{ .name = "event" },       { .name = "count" },       { .name = "weight" },
	{ .name = "block" },       ADDRESS_COLUMNS(""),       LINE_COLUMNS(""),
	{ .name = "instruction" }, { .name = "taken_share" }, { .name = "mispredict_rate" },
	{ .name = "mispredicts" }, INLINING_COLUMNS(""),      { 0 },
};

static const struct table_column text_columns[] = {
	{ .name = "", .is_optional = true },
	{ .name = "count", .is_numeric = true },
	{ .name = "taken", .is_numeric = true, .is_optional = true },
	MISPREDICT_COLUMNS,
	{ .name = "cycles", .is_numeric = true, .is_optional = true },
	{ .name = "address", .is_numeric = true },
	{ .name = "instruction" },
	{ .name = "goes to", .is_optional = true },
	{ 0 },
};

static const struct pebt_event *event_of(const struct annotating *annotating)
{
	return identities_event(annotating->counts->counts->identities,
				annotating->listing->blocks.items->event_kind);
}

static uint64_t chances_at(const struct instruction_walk *at)
{
	return at->is_last && block_row_is_conditional(at->block) ? at->block->counted->weight : 0;
}

/* Only a block's last instruction can be a branch. */
static struct tally taken_at(const struct instruction_walk *at)
{
	return at->is_last ? at->block->taken : (struct tally){ 0 };
}

void annotation_add_data(struct table_printer *table, struct symbolizer *symbolizer,
			 const struct annotated_instruction *instruction)
{
	struct source_origin origin = symbolize_origin(symbolizer, &instruction->where);
	const struct tally *taken = &instruction->taken;

	table_text(table, instruction->event->name);
	table_number(table, true, instruction->count);
	table_number(table, true, instruction->weight);
	table_address(table, instruction->block, instruction->block ? *instruction->block : 0);
	table_address_fields(table, symbolizer, &instruction->where);
	table_line_fields(table, origin.line);
	table_text(table, *instruction->text ? instruction->text : NULL);
	table_share(table, taken->weight, instruction->chances);
	table_share(table, taken->mispredicts, taken->predictions);
	table_number(table, taken->predictions, taken->mispredicts);
	table_inlining_fields(table, symbolizer, origin);
}

static void add_data(struct annotating *annotating, const struct instruction_walk *at)
{
	const struct annotated_instruction instruction = {
		.event = event_of(annotating),
		.count = at->block->counted->count,
		.weight = at->block->counted->weight,
		.block = &at->block->span.address,
		.where = at->where,
		.text = at->text.text,
		.taken = taken_at(at),
		.chances = chances_at(at),
	};

	annotation_add_data(&annotating->table, annotating->counts->symbolizer, &instruction);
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

	source_marker_begin_row(&annotating->marker, table, &at->where);
	table_bar(table, row->counted->weight, annotating->listing->heaviest);
	table_number(table, at->is_first, row->counted->count);
	table_share(table, taken.weight, chances_at(at));
	table_mispredicts(table, &taken);
	table_mean(table, row->cycles.sum, at->is_last ? row->cycles.count : 0);
	table_address(table, true, at->where.address);
	table_text(table, *at->text.text ? at->text.text : "(no code)");
	add_targets(annotating, at);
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
	source_marker_restart(&annotating->marker);
	ok = add_blocks(annotating, add_text);
	table_end(&annotating->table);
	return ok;
}

bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings)
{
	struct annotating annotating = { .counts = counts,
					 .marker.symbolizer = counts->symbolizer };
	bool as_text = format_is_for_people(document->format), ok = true;

	if (!as_text)
		table_begin(&annotating.table, document, annotation_data_columns);
	for (size_t i = 0; ok && i < listings->count; i++) {
		annotating.listing = &listings->items[i];
		put_plain(document_bytes(document), as_text && i ? "\n" : "");
		ok = as_text ? print_text(document, &annotating)
			     : add_blocks(&annotating, add_data);
	}
	if (!as_text)
		table_end(&annotating.table);
	block_row_free(&annotating.row);
	return source_marker_finish(&annotating.marker) && ok;
}
