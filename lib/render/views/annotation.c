/* SPDX-License-Identifier: MIT */

#include "render/views/annotation.h"

#include "analysis/blocks/blocks.h"
#include "base/text.h"
#include "program/functions.h"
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

/* An instruction, or a block whose code is not at hand. */
struct listed_line {
	struct symbolized where;
	struct instruction decoded;
	uint64_t count, weight; /* of its block, or of its samples */
	bool starts_block, ends_block;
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
	INLINING_COLUMNS(""),
	{ .name = "target" },
	{ 0 },
};

static const struct table_column text_columns[] = {
	{ .name = "", .is_optional = true },
	{ .name = "share", .is_numeric = true, .is_optional = true },
	{ .name = "samples", .is_numeric = true, .is_optional = true },
	{ .name = "count", .is_numeric = true, .is_optional = true },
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
				annotating->listing->event_kind);
}

/* The weight of the times that it could be taken, if it is a conditional branch. */
static uint64_t chances_at(const struct annotating *annotating, const struct listed_line *line)
{
	return line->ends_block && block_row_is_conditional(&annotating->row) ? line->weight : 0;
}

static struct tally taken_at(const struct annotating *annotating, const struct listed_line *line)
{
	return line->ends_block ? annotating->row.taken : (struct tally){ 0 };
}

static void add_data(struct annotating *annotating, const struct listed_line *line)
{
	struct symbolizer *symbolizer = annotating->counts->symbolizer;
	struct source_origin origin = symbolize_origin(symbolizer, &line->where);
	const struct tally taken = taken_at(annotating, line);
	struct table_printer *table = &annotating->table;

	table_text(table, event_of(annotating)->name);
	table_number(table, true, line->count);
	table_number(table, true, line->weight);
	table_address(table, annotating->listing->blocks.count, annotating->row.span.address);
	table_address_fields(table, symbolizer, &line->where);
	table_line_fields(table, origin.line);
	table_text(table, line->decoded.length ? instruction_format(&line->decoded).text : NULL);
	table_share(table, taken.weight, chances_at(annotating, line));
	table_share(table, taken.mispredicts, taken.predictions);
	table_number(table, taken.predictions, taken.mispredicts);
	table_inlining_fields(table, symbolizer, origin);
	table_text(table, symbolizer_name(symbolizer,
					  outside_target(&line->where, &line->decoded).symbol));
}

/* Names where a branch was seen to go, with the shares. */
static void put_successors(struct buffer *out, const struct annotating *annotating)
{
	const struct block_row *row = &annotating->row;
	size_t shown = 0;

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
}

/* A direct branch within the function shows its own target. */
static void add_targets(struct annotating *annotating, const struct listed_line *line)
{
	const struct symbolized target = outside_target(&line->where, &line->decoded);
	bool is_within = line->decoded.is_direct && line->where.symbol &&
			 span_holds(line->where.symbol->span, line->decoded.target);
	bool was_taken = !is_within && taken_at(annotating, line).count;

	if (!was_taken && !(target.symbol && *target.symbol->name)) {
		table_unknown(&annotating->table);
		return;
	}
	if (was_taken)
		put_successors(table_begin_cell(&annotating->table), annotating);
	else
		put_address_label(table_begin_cell(&annotating->table),
				  annotating->counts->symbolizer, &target, false);
	table_end_cell(&annotating->table);
}

static void add_text(struct annotating *annotating, const struct listed_line *line)
{
	const struct listing *listing = annotating->listing;
	const struct spread *cycles = &annotating->row.cycles;
	const struct tally taken = taken_at(annotating, line);
	struct table_printer *table = &annotating->table;
	bool is_sampled = listing->ips.count && line->count;

	source_marker_begin_row(&annotating->marker, table, &line->where);
	table_bar(table, line->weight, listing->heaviest);
	table_share(table, line->weight, is_sampled ? listing->total.weight : 0);
	table_number(table, is_sampled, line->count);
	table_number(table, line->starts_block, line->count);
	table_share(table, taken.weight, chances_at(annotating, line));
	table_mispredicts(table, &taken);
	table_mean(table, cycles->sum, line->ends_block ? cycles->count : 0);
	table_address(table, true, line->where.address);
	table_text(table,
		   line->decoded.length ? instruction_format(&line->decoded).text : "(no code)");
	add_targets(annotating, line);
}

typedef void line_adder(struct annotating *annotating, const struct listed_line *line);

static void add_block(struct annotating *annotating, line_adder *add)
{
	const struct block_row *row = &annotating->row;
	struct listed_line line = { .where = row->start,
				    .count = row->counted->count,
				    .weight = row->counted->weight,
				    .starts_block = true,
				    .ends_block = true };

	if (!row->instructions)
		add(annotating, &line);
	for (struct code_walk walk = block_row_walk(row); code_walk_next(&walk);
	     line.starts_block = false) {
		line.where = symbolize_in(row->start.dso, walk.instruction.address);
		line.decoded = walk.instruction;
		line.ends_block = line.where.address == block_last_address(row->last);
		add(annotating, &line);
	}
}

/* Where the code is missing, only the sampled addresses are listed. */
static void add_samples(struct annotating *annotating, line_adder *add)
{
	const struct listing *listing = annotating->listing;
	struct dso *dso = listing->start.dso;
	uint64_t next = listing->start.address;

	for (size_t ip = 0; ip <= listing->ips.count; ip++) {
		uint64_t end = ip < listing->ips.count ? listing->ips.items[ip].key
						       : span_end(listing->start.symbol->span);
		struct listed_line line;
		struct tally tally;

		for (struct code_walk walk = dso_walk(dso, span_clip(ALL_ADDRESSES, next, end));
		     code_walk_next(&walk);)
			add(annotating,
			    &(struct listed_line){
				    .where = symbolize_in(dso, walk.instruction.address),
				    .decoded = walk.instruction });
		if (ip == listing->ips.count)
			break;
		tally = branch_table_tally(&annotating->counts->counts->ips,
					   listing->ips.items[ip].value);
		line = (struct listed_line){ .where = symbolize_in(dso, end),
					     .decoded = dso_instruction(dso, end),
					     .count = tally.count,
					     .weight = tally.weight };
		add(annotating, &line);
		next = line.decoded.length ? instruction_end(&line.decoded) : UINT64_MAX;
	}
}

static bool add_lines(struct annotating *annotating, line_adder *add)
{
	if (annotating->listing->ips.count)
		add_samples(annotating, add);
	array_each (block, &annotating->listing->blocks) {
		if (!block_row_fill(&annotating->row, annotating->counts, block))
			return false;
		add_block(annotating, add);
	}
	return true;
}

static void print_heading(struct buffer *out, const struct annotating *annotating)
{
	const struct pebt_event *event = event_of(annotating);

	put_address_label(out, annotating->counts->symbolizer, &annotating->listing->start, true);
	put_plain(out, ": ");
	put_shown(out, event_label(event));
	if (annotating->listing->ips.count) {
		put_plain(out, ", ");
		put_count(out, annotating->listing->total.count, "sample", "samples");
	} else if (event_has_software_branches(event)) {
		put_plain(out, ", software-made branches");
	}
	put_plain(out, "\n");
}

static bool print_text(const struct document *document, struct annotating *annotating)
{
	bool ok;

	if (document->format == FORMAT_TEXT)
		print_heading(document_bytes(document), annotating);
	table_begin(&annotating->table, document, text_columns);
	annotating->table.unknown_text = "";
	source_marker_restart(&annotating->marker);
	ok = add_lines(annotating, add_text);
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
		table_begin(&annotating.table, document, data_columns);
	for (size_t i = 0; ok && i < listings->count; i++) {
		annotating.listing = &listings->items[i];
		put_plain(document_bytes(document), as_text && i ? "\n" : "");
		ok = as_text ? print_text(document, &annotating) : add_lines(&annotating, add_data);
	}
	if (!as_text)
		table_end(&annotating.table);
	block_row_free(&annotating.row);
	return source_marker_finish(&annotating.marker) && ok;
}
