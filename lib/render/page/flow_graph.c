/* SPDX-License-Identifier: MIT */
#include "render/page/flow_graph.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/blocks/blocks.h"

enum {
	BOX_WIDTH = 190,
	BOX_HEIGHT = 22,
	ROW_HEIGHT = 40,
	SIDE_WIDTH = 80,
	MAX_PEN_WIDTH = 4,
};

struct picture {
	const struct listing *listing;
	struct block_row row;
	size_t position; /* of that row's block */
};

static double heat_of(const struct picture *picture, uint64_t weight)
{
	return (double)weight / (double)max_u64(picture->listing->heaviest, 1);
}

static void draw_box(struct buffer *out, const struct picture *picture, uint32_t function)
{
	const struct block_row *row = &picture->row;
	size_t top = picture->position * ROW_HEIGHT + 1;
	put_format(out,
		   "<a href=#f%" PRIu32 "-%" PRIx64
		   "><rect x=%d y=%zu width=%d height=%d rx=4 fill-opacity=%.2f />"
		   "<text x=%d y=%zu>0x%" PRIx64 "</text><text x=%d y=%zu text-anchor=end>",
		   function, row->span.address, SIDE_WIDTH, top, BOX_WIDTH, BOX_HEIGHT,
		   row->counted->count ? 0.08 + 0.6 * heat_of(picture, row->counted->weight) : 0,
		   SIDE_WIDTH + 6, top + 15, row->span.address, SIDE_WIDTH + BOX_WIDTH - 6,
		   top + 15);
	put_grouped(out, row->counted->count);
	put_plain(out, "</text></a>\n");
}

/* An edge with no weight is the fall-through after a call. */
static void draw_edge(struct buffer *out, const struct picture *picture, uint64_t target,
		      uint64_t weight)
{
	const counted_blocks_list *blocks = &picture->listing->blocks;
	size_t from = picture->position, to = 0;
	while (to < blocks->count && counted_blocks_span(&blocks->items[to]).address != target)
		to++;
	if (to == blocks->count)
		return;
	if (to == from + 1) {
		put_format(out, "<path d=\"M%d %zuv%d\"", SIDE_WIDTH + BOX_WIDTH / 2,
			   from * ROW_HEIGHT + BOX_HEIGHT + 1, ROW_HEIGHT - BOX_HEIGHT - 1);
	} else {
		double distance = (double)to - (double)from,
		       rise = distance * ROW_HEIGHT - BOX_HEIGHT / 2.0;
		double bow = copysign(fmin(22 + 16 * sqrt(fabs(distance)), SIDE_WIDTH * 1.25),
				      to > from ? 1 : -1);

		put_format(out, "<path d=\"M%d %.0fc%.0f 0 %.0f %.0f 0 %.0f\"",
			   SIDE_WIDTH + (to > from ? BOX_WIDTH : 0),
			   (double)from * ROW_HEIGHT + BOX_HEIGHT * 0.8, bow, bow, rise, rise);
	}
	put_format(out, " stroke-width=%.1f", 1 + (MAX_PEN_WIDTH - 1) * heat_of(picture, weight));
	if (weight)
		put_format(out, "><title>%.1f%%</title></path>\n",
			   100 * (double)weight / (double)max_u64(picture->row.counted->weight, 1));
	else
		put_plain(out, " stroke-dasharray=3 />\n");
}

bool flow_graph_show(struct buffer *out, const struct block_counts *counts,
		     const struct listing *listing, uint32_t number)
{
	struct picture picture = { .listing = listing };
	const struct block_row *row = &picture.row;
	bool ok = true;

	put_format(out, "<svg class=flow role=img width=%d height=%zu>\n",
		   BOX_WIDTH + 2 * SIDE_WIDTH, listing->blocks.count * ROW_HEIGHT);
	for (; picture.position < listing->blocks.count; picture.position++) {
		ok = block_row_fill(&picture.row, counts, &listing->blocks.items[picture.position]);
		if (!ok)
			break;
		draw_box(out, &picture, number);
		array_each (next, &row->successors)
			if (next->where.dso == listing->start.dso)
				draw_edge(out, &picture, next->where.address, next->weight);
		if (row->counted->count &&
		    (row->last->type == BRANCH_CALL || row->last->type == BRANCH_INDIRECT_CALL))
			draw_edge(out, &picture, span_end(row->span), 0);
	}
	put_plain(out, "</svg>\n");
	block_row_free(&picture.row);
	return ok;
}
