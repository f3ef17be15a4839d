/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "blocks.h"

enum {
	MAX_INSTRUCTIONS_SHOWN = 12,
	MAX_EXITS_SHOWN = 4,
	MAX_PEN_WIDTH = 5,
};

struct drawing {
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

/* Moves the label, whose lines end in newlines, to the results. */
static void put_label(struct drawing *drawing)
{
	struct buffer *out = results();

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
	put_format(results(), "f%zu_%" PRIx64, drawing->number, address);
}

static void draw_block(struct drawing *drawing)
{
	const struct block_row *row = &drawing->row;
	struct source_line line = site_line(&row->start);
	struct instruction_walk walk = { row };
	struct buffer *label = &drawing->label;

	put_hex(label, row->span.address);
	put_plain(label, "  count ");
	put_grouped(label, row->stretch->count);
	if (line.file) {
		put_plain(label, "  ");
		put_shown(label, path_file_name(line.file));
		put_format(label, ":%" PRIu32, line.line);
	}
	put_plain(label, "\n");
	for (size_t shown = 1; instruction_walk_next(&walk); shown++)
		if (shown <= MAX_INSTRUCTIONS_SHOWN || walk.is_last)
			put_format(label, "  %s\n",
				   shown < MAX_INSTRUCTIONS_SHOWN || walk.is_last ? walk.text.text
										  : "...");
	put_plain(results(), "\t\t");
	put_name(drawing, row->span.address);
	put_plain(results(), " [");
	put_label(drawing);
	if (row->stretch->count)
		put_format(results(), ", fillcolor=\"%.3f %.3f 1\"];\n",
			   0.14 * (1 - heat_of(drawing, row->stretch->weight)),
			   0.12 + 0.58 * heat_of(drawing, row->stretch->weight));
	else
		put_plain(results(), ", fillcolor=white, color=gray60, fontcolor=gray45];\n");
}

static bool has_block_at(const struct drawing *drawing, const struct module *module,
			 uint64_t address)
{
	const stretch_list *blocks = &drawing->listing->blocks;
	const struct block *block = spans_find(&blocks->items->graph->blocks, address);

	return module == drawing->listing->start.module && block &&
	       block->span.address == address && address >= stretch_span(blocks->items).address &&
	       address <= stretch_span(&blocks->items[blocks->count - 1]).address;
}

static void begin_edge(const struct drawing *drawing)
{
	put_plain(results(), "\t\t");
	put_name(drawing, drawing->row.span.address);
	put_plain(results(), " -> ");
}

static void end_edge(const struct drawing *drawing, const struct successor *next)
{
	put_format(results(), " [penwidth=%.1f",
		   1 + (MAX_PEN_WIDTH - 1) * heat_of(drawing, next->weight));
	if (next->weight < drawing->row.stretch->weight)
		put_format(results(), ", label=\" %.1f%%\"",
			   100 * (double)next->weight / (double)drawing->row.stretch->weight);
	put_plain(results(), "];\n");
}

/* An edge that leaves the function ends at a name. */
static void draw_exit(struct drawing *drawing, const struct successor *next, size_t number)
{
	put_plain(results(), "\t\t");
	put_name(drawing, drawing->row.span.address);
	put_format(results(), "_%zu [shape=plaintext, style=solid, ", number);
	put_site_label(&drawing->label, drawing->counts->symbolizer, &next->site,
		       next->site.module != drawing->listing->start.module);
	put_label(drawing);
	put_plain(results(), "];\n");
	begin_edge(drawing);
	put_name(drawing, drawing->row.span.address);
	put_format(results(), "_%zu", number);
	end_edge(drawing, next);
}

static void draw_unseen_edge(const struct drawing *drawing, uint64_t address, const char *style)
{
	const struct block_row *row = &drawing->row;

	for (size_t i = 0; i < row->successors.count; i++)
		if (row->successors.items[i].site.module == row->start.module &&
		    row->successors.items[i].site.address == address)
			return;
	if (!has_block_at(drawing, row->start.module, address))
		return;
	begin_edge(drawing);
	put_name(drawing, address);
	put_format(results(), " [%s];\n", style);
}

static void draw_edges(struct drawing *drawing)
{
	const struct block_row *row = &drawing->row;
	size_t exits = 0;

	array_each (next, &row->successors) {
		if (has_block_at(drawing, next->site.module, next->site.address)) {
			begin_edge(drawing);
			put_name(drawing, next->site.address);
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

	put_format(results(), "\tsubgraph cluster_%zu {\n\t\t", drawing->number);
	put_site_label(&drawing->label, drawing->counts->symbolizer, &listing->start, true);
	put_plain(&drawing->label, ": ");
	put_shown(&drawing->label,
		  event_label(identities_event(&drawing->counts->counts->identities,
					       listing->blocks.items->event_kind)));
	put_label(drawing);
	put_plain(results(), ";\n");
	for (size_t i = 0; i < listing->blocks.count; i++) {
		if (!block_row_fill(&drawing->row, drawing->counts, &listing->blocks.items[i]))
			return false;
		draw_block(drawing);
		draw_edges(drawing);
		results_pass_on();
	}
	put_plain(results(), "\t}\n");
	return true;
}

bool blocks_print_dot(const struct block_counts *counts, const listing_list *listings)
{
	struct drawing drawing = { counts };
	bool ok = true;

	put_plain(results(), "digraph blocks {\n\tgraph [fontname=monospace, color=white];\n"
			     "\tnode [fontname=monospace, fontsize=10, shape=box, style=filled];\n"
			     "\tedge [fontname=monospace, fontsize=10];\n");
	for (; ok && drawing.number < listings->count; drawing.number++) {
		drawing.listing = &listings->items[drawing.number];
		ok = draw_function(&drawing);
	}
	put_plain(results(), "}\n");
	block_row_free(&drawing.row);
	buffer_free(&drawing.label);
	return ok;
}
