/* SPDX-License-Identifier: MIT */
/* Functions' instructions, beside their counts. */
#include "render/views/answers.h"

#include "analysis/blocks/blocks.h"
#include "base/text.h"
#include "program/functions.h"
#include "query/naming/source_frames.h"
#include "table/addresses.h"

enum {
	MAX_TARGETS_SHOWN = 3
};

struct annotating {
	const struct block_counts *counts;
	const struct listing *listing;
	struct result_table table;
	struct block_row row;
	struct source_texts texts;
	struct source_origin shown; /* of the last line */
};

/* An instruction, or a block whose code is not at hand. */
struct listed_line {
	struct symbolized where;
	struct instruction decoded;
	uint64_t count, weight; /* of its block, or of its samples */
	bool starts_block, ends_block;
};

static const struct pebt_event *event_of(const struct annotating *annotating)
{
	return identities_event(annotating->counts->counts->identities,
				annotating->listing->event_kind);
}

/* Names where a branch was seen to go, with the shares. */
static void put_successors(struct buffer *out, const struct annotating *annotating)
{
	const struct block_row *row = &annotating->row;
	size_t shown = 0;

	array_each (next, &row->successors) {
		if (!next->is_taken || shown++ >= MAX_TARGETS_SHOWN)
			continue;
		put_plain(out, shown > 1 ? ", " : " -> ");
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
static void put_instruction(struct annotating *annotating, const struct listed_line *line)
{
	const struct symbolized target = outside_target(&line->where, &line->decoded);
	struct result_table *table = &annotating->table;
	bool is_within = line->decoded.is_direct && line->where.symbol &&
			 span_holds(line->where.symbol->span, line->decoded.target);

	put_shown(&table->label,
		  line->decoded.length ? instruction_format(&line->decoded).text : "(no code)");
	if (!is_within && line->ends_block && annotating->row.taken.count)
		put_successors(&table->label, annotating);
	else if (target.symbol && *target.symbol->name) {
		put_plain(&table->label, " -> ");
		put_address_label(&table->label, table->symbolizer, &target, false);
	}
}

/* Puts a line of the source above the instructions that it made. */
static void mark_source(struct annotating *annotating, struct source_origin origin)
{
	bool is_same = source_lines_match(origin.line, annotating->shown.line) &&
		       source_lines_match(origin.own_line, annotating->shown.own_line);
	struct buffer *out;
	const char *text;

	annotating->shown = origin;
	if (!origin.line.file || is_same)
		return;
	out = table_begin_remark(&annotating->table);
	put_origin_label(out, origin);
	if (origin.inlined) {
		put_plain(out, ", in ");
		put_function_label(out, annotating->table.symbolizer, origin.inlined);
	}
	text = source_text(&annotating->texts, origin.line);
	if (text) {
		put_plain(out, ":  ");
		put_shown(out, text);
	}
	put_plain(out, "\n");
}

static void add_line(struct annotating *annotating, const struct listed_line *line)
{
	const struct listing *listing = annotating->listing;
	const struct block_row *row = &annotating->row;
	const struct tally taken = line->ends_block ? row->taken : (struct tally){ 0 };
	struct result_table *table = &annotating->table;
	struct source_origin origin = symbolize_origin(table->symbolizer, &line->where);
	uint64_t choices = line->ends_block && block_row_is_conditional(row) ? line->weight : 0;
	bool is_sampled = listing->ips.count && line->count, has_code = line->decoded.length;

	if (table->document->format == FORMAT_TEXT)
		mark_source(annotating, origin);
	bar_column(table, line->weight, listing->heaviest);
	SHARE_COLUMN(table, NULL, is_sampled ? ratio_of(line->weight, listing->total.weight) : NAN,
		     SHOWN_IF_KNOWN("share", ESSENTIAL));
	COUNT_COLUMN(table, NULL, is_sampled, line->count, SHOWN_IF_KNOWN("samples", USEFUL));
	COUNT_COLUMN(table, NULL, line->starts_block, line->count,
		     SHOWN_IF_KNOWN("count", ESSENTIAL));
	TEXT_COLUMN(table, "event", event_of(annotating)->name);
	COUNT_COLUMN(table, "count", true, line->count);
	COUNT_COLUMN(table, "weight", true, line->weight);
	ADDRESS_COLUMN(table, "block", listing->blocks.count, row->span.address);
	address_columns(table, "", &line->where);
	line_columns(table, "", origin.line);
	TEXT_COLUMN(table, "instruction",
		    has_code ? instruction_format(&line->decoded).text : NULL);
	SHARE_COLUMN(table, "taken_share", ratio_of(taken.weight, choices),
		     SHOWN_IF_KNOWN("taken", IMPORTANT));
	SHARE_COLUMN(table, "mispredict_rate", ratio_of(taken.mispredicts, taken.predictions),
		     SHOWN_IF_KNOWN("miss rate", USEFUL), .after = "mispredicts");
	COUNT_COLUMN(table, "mispredicts", taken.predictions, taken.mispredicts,
		     SHOWN_IF_KNOWN("mispredicts", USEFUL));
	inlining_columns(table, "", origin);
	TEXT_COLUMN(table, "target",
		    symbolizer_name(table->symbolizer,
				    outside_target(&line->where, &line->decoded).symbol));
	REAL_COLUMN(table, NULL,
		    line->ends_block ? ratio_of(row->cycles.sum, row->cycles.count) : NAN,
		    SHOWN_IF_KNOWN("cycles", USEFUL));
	ADDRESS_COLUMN(table, NULL, true, line->where.address, SHOWN("address", ESSENTIAL));
	LABEL_COLUMN(table, put_instruction(annotating, line), SHOWN("instruction", ESSENTIAL),
		     .is_sentence = true);
	table_end_row(table);
}

static void add_block(struct annotating *annotating)
{
	const struct block_row *row = &annotating->row;
	struct listed_line line = { .where = row->start,
				    .count = row->counted->count,
				    .weight = row->counted->weight,
				    .starts_block = true,
				    .ends_block = true };

	if (!row->instructions)
		add_line(annotating, &line);
	for (struct code_walk walk = block_row_walk(row); code_walk_next(&walk);
	     line.starts_block = false) {
		line.where = symbolize_in(row->start.dso, walk.instruction.address);
		line.decoded = walk.instruction;
		line.ends_block = line.where.address == block_last_address(row->last);
		add_line(annotating, &line);
	}
}

/* Where the code is missing, only the sampled addresses are listed. */
static void add_samples(struct annotating *annotating)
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
			add_line(annotating,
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
		add_line(annotating, &line);
		next = line.decoded.length ? instruction_end(&line.decoded) : UINT64_MAX;
	}
}

static bool add_lines(struct annotating *annotating)
{
	if (annotating->listing->ips.count)
		add_samples(annotating);
	array_each (block, &annotating->listing->blocks) {
		if (!block_row_fill(&annotating->row, annotating->counts, block))
			return false;
		add_block(annotating);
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
		put_plain(out, prediction_caveat(event));
	}
	put_plain(out, "\n");
}

static bool print_text(const struct document *document, struct annotating *annotating)
{
	bool ok;

	if (document->format == FORMAT_TEXT)
		print_heading(document_bytes(document), annotating);
	table_begin(&annotating->table, document, annotating->counts->symbolizer);
	annotating->table.grid.unknown_text = "";
	annotating->shown = (struct source_origin){ 0 };
	ok = add_lines(annotating);
	table_end(&annotating->table);
	return ok;
}

bool annotation_show(const struct document *document, const struct block_counts *counts,
		     const listing_list *listings)
{
	struct annotating annotating = { .counts = counts, .texts.symbolizer = counts->symbolizer };
	bool as_text = format_is_for_people(document->format), ok = true;

	if (!as_text)
		table_begin(&annotating.table, document, counts->symbolizer);
	for (size_t i = 0; ok && i < listings->count; i++) {
		annotating.listing = &listings->items[i];
		put_plain(document_bytes(document), as_text && i ? "\n" : "");
		ok = as_text ? print_text(document, &annotating) : add_lines(&annotating);
	}
	if (!as_text)
		table_end(&annotating.table);
	block_row_free(&annotating.row);
	ok = ok && !annotating.texts.paths.arena.failed;
	source_texts_free(&annotating.texts);
	return ok;
}
