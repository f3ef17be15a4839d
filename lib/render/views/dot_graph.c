/* SPDX-License-Identifier: MIT */
/* Functions' control-flow graphs, for Graphviz. */
#include "render/views/answers.h"

#include <inttypes.h>

#include "analysis/blocks/blocks.h"
#include "program/functions.h"
#include "table/addresses.h"

enum {
	MAX_INSTRUCTIONS_SHOWN = 12,
	MAX_EXITS_SHOWN = 4,
	MAX_PEN_WIDTH = 5,
};

struct drawing {
	struct sink *sink;
	struct buffer *out; /* the sink's buffer */
	const struct block_counts *counts;
	const struct listing *listing;
	size_t number; /* of the listing, which keeps its nodes apart from the others' */
	struct block_row row;
	struct buffer label;
};

static double heat_of(const struct drawing *drawing, uint64_t weight)
{
	return (double)weight / (double)max_u64(drawing->listing->heaviest, 1);
}

/* Moves the label, whose lines end in newlines, to the sink. */
static void put_label(struct drawing *drawing)
{
	struct buffer *out = drawing->out;

	put_plain(out, "label=\"");
	for (const uint8_t *byte = drawing->label.data;
	     byte < drawing->label.data + drawing->label.size; byte++) {
		if (*byte == '"' || *byte == '\\')
			put_plain(out, "\\");
		if (*byte == '\n' || *byte == '&')
			put_plain(out, *byte == '&' ? "&amp;" : "\\l");
		else
			buffer_put(out, byte, 1);
	}
	put_plain(out, "\"");
	out->failed |= drawing->label.failed;
	buffer_clear(&drawing->label);
}

static void put_name(const struct drawing *drawing, uint64_t address)
{
	put_format(drawing->out, "f%zu_%" PRIx64, drawing->number, address);
}

/* A branch that was seen taken has an edge to its target's name instead. */
static void put_instruction(struct drawing *drawing, const struct instruction *instruction)
{
	const struct symbolized target = outside_target(&drawing->row.start, instruction);

	put_format(&drawing->label, "  %s", instruction_format(instruction).text);
	if (target.symbol && *target.symbol->name && !drawing->row.taken.count) {
		put_plain(&drawing->label, "  ");
		put_address_label(&drawing->label, drawing->counts->symbolizer, &target, false);
	}
	put_plain(&drawing->label, "\n");
}

static void draw_block(struct drawing *drawing)
{
	const struct block_row *row = &drawing->row;
	struct source_line line = symbolized_line(&row->start);
	struct code_walk walk = block_row_walk(row);
	struct buffer *label = &drawing->label;

	put_hex(label, row->span.address);
	put_plain(label, "  count ");
	put_grouped(label, row->counted->count);
	if (line.file) {
		put_plain(label, "  ");
		put_shown(label, path_file_name(line.file));
		put_format(label, ":%" PRIu32, line.line);
	}
	put_plain(label, "\n");
	for (size_t shown = 1; code_walk_next(&walk); shown++)
		if (shown < MAX_INSTRUCTIONS_SHOWN || shown == row->instructions)
			put_instruction(drawing, &walk.instruction);
		else if (shown == MAX_INSTRUCTIONS_SHOWN)
			put_plain(label, "  ...\n");
	put_plain(drawing->out, "\t\t");
	put_name(drawing, row->span.address);
	put_plain(drawing->out, " [");
	put_label(drawing);
	if (row->counted->count)
		put_format(drawing->out, ", fillcolor=\"%.3f %.3f 1\"];\n",
			   0.14 * (1 - heat_of(drawing, row->counted->weight)),
			   0.12 + 0.58 * heat_of(drawing, row->counted->weight));
	else
		put_plain(drawing->out, ", fillcolor=white, color=gray60, fontcolor=gray45];\n");
}

static bool has_block_at(const struct drawing *drawing, const struct dso *dso, uint64_t address)
{
	const counted_blocks_list *blocks = &drawing->listing->blocks;
	const struct block *block = spans_find(&blocks->items->graph->blocks, address);

	return dso == drawing->listing->start.dso && block && block->span.address == address &&
	       address >= counted_blocks_span(blocks->items).address &&
	       address <= counted_blocks_span(&blocks->items[blocks->count - 1]).address;
}

static void begin_edge(const struct drawing *drawing)
{
	put_plain(drawing->out, "\t\t");
	put_name(drawing, drawing->row.span.address);
	put_plain(drawing->out, " -> ");
}

static void end_edge(const struct drawing *drawing, const struct successor *next)
{
	put_format(drawing->out, " [penwidth=%.1f",
		   1 + (MAX_PEN_WIDTH - 1) * heat_of(drawing, next->weight));
	if (next->weight < drawing->row.counted->weight)
		put_format(drawing->out, ", label=\" %.1f%%\"",
			   100 * (double)next->weight / (double)drawing->row.counted->weight);
	put_plain(drawing->out, "];\n");
}

/* An edge that leaves the function ends at a name. */
static void draw_exit(struct drawing *drawing, const struct successor *next, size_t number)
{
	put_plain(drawing->out, "\t\t");
	put_name(drawing, drawing->row.span.address);
	put_format(drawing->out, "_%zu [shape=plaintext, style=solid, ", number);
	put_address_label(&drawing->label, drawing->counts->symbolizer, &next->where,
			  next->where.dso != drawing->listing->start.dso);
	put_label(drawing);
	put_plain(drawing->out, "];\n");
	begin_edge(drawing);
	put_name(drawing, drawing->row.span.address);
	put_format(drawing->out, "_%zu", number);
	end_edge(drawing, next);
}

static void draw_unseen_edge(const struct drawing *drawing, uint64_t address, const char *style)
{
	const struct block_row *row = &drawing->row;

	for (size_t i = 0; i < row->successors.count; i++)
		if (row->successors.items[i].where.dso == row->start.dso &&
		    row->successors.items[i].where.address == address)
			return;
	if (!has_block_at(drawing, row->start.dso, address))
		return;
	begin_edge(drawing);
	put_name(drawing, address);
	put_format(drawing->out, " [%s];\n", style);
}

static void draw_edges(struct drawing *drawing)
{
	const struct block_row *row = &drawing->row;
	size_t exits = 0;

	array_each (next, &row->successors) {
		if (has_block_at(drawing, next->where.dso, next->where.address)) {
			begin_edge(drawing);
			put_name(drawing, next->where.address);
			end_edge(drawing, next);
		} else if (exits < MAX_EXITS_SHOWN) {
			draw_exit(drawing, next, exits++);
		}
	}
	if (row->last->type == BRANCH_CALL || row->last->type == BRANCH_INDIRECT_CALL)
		draw_unseen_edge(drawing, span_end(row->span), "style=dashed");
	else if (row->last->may_fall_through)
		draw_unseen_edge(drawing, span_end(row->span), "color=gray70");
	if (row->last->is_direct)
		draw_unseen_edge(drawing, row->last->target, "color=gray70");
}

static bool draw_function(struct drawing *drawing)
{
	const struct listing *listing = drawing->listing;

	put_format(drawing->out, "\tsubgraph cluster_%zu {\n\t\t", drawing->number);
	put_address_label(&drawing->label, drawing->counts->symbolizer, &listing->start, true);
	put_plain(&drawing->label, ": ");
	put_shown(&drawing->label, event_label(identities_event(drawing->counts->counts->identities,
								listing->event_kind)));
	put_label(drawing);
	put_plain(drawing->out, ";\n");
	for (size_t i = 0; i < listing->blocks.count; i++) {
		if (!block_row_fill(&drawing->row, drawing->counts, &listing->blocks.items[i]))
			return false;
		draw_block(drawing);
		draw_edges(drawing);
		sink_pass_on(drawing->sink);
	}
	put_plain(drawing->out, "\t}\n");
	return true;
}

bool dot_graph_show(struct sink *sink, const struct block_counts *counts,
		    const listing_list *listings)
{
	struct drawing drawing = { .sink = sink, .out = &sink->bytes, .counts = counts };
	bool ok = true;

	put_plain(drawing.out,
		  "digraph blocks {\n\tgraph [fontname=monospace, color=white];\n"
		  "\tnode [fontname=monospace, fontsize=10, shape=box, style=filled];\n"
		  "\tedge [fontname=monospace, fontsize=10];\n");
	for (; ok && drawing.number < listings->count; drawing.number++) {
		drawing.listing = &listings->items[drawing.number];
		ok = draw_function(&drawing);
	}
	put_plain(drawing.out, "}\n");
	block_row_free(&drawing.row);
	buffer_free(&drawing.label);
	return ok;
}
