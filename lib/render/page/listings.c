/* SPDX-License-Identifier: MIT */
#include "render/page/listings.h"

#include <inttypes.h>

#include "render/page/charts.h"
#include "render/page/flow_graph.h"
#include "render/text/prose.h"
#include "render/views/addresses.h"
#include "render/views/annotation.h"
#include "render/views/stack_notes.h"

/* These keep the page of a large program small. */
enum {
	MOST_FUNCTIONS = 25,
	MOST_LISTED_BLOCKS = 120,
	MOST_DRAWN_BLOCKS = 40,
};

static bool put_cycles(struct buffer *out, const struct block_counts *counts,
		       const struct listing *listing)
{
	uint64_t bins[POWER_BINS] = { 0 };
	sort_list values = { 0 };
	bool ok = true;

	array_each (block, &listing->blocks)
		for (uint32_t exit = 0; ok && exit < block->exit_count; exit++)
			ok = histograms_gather(&counts->counts->ranges.cycles,
					       counts->sound.items[block->first_exit + exit].number,
					       &values);
	array_each (value, &values)
		if (value->key)
			bins[power_bin(value->key)] += value->value;
	charts_show_histogram(out, "Cycles from one taken branch to the next", bins);
	array_free(&values);
	return ok;
}

static void put_summary(struct buffer *out, const struct block_counts *counts,
			const struct listing *listing, uint32_t number)
{
	size_t start;

	put_format(out, "<details id=f%" PRIu32 "%s><summary>", number, number ? "" : " open");
	start = out->size;
	put_address_label(out, counts->symbolizer, &listing->start, true);
	escape_as_html(out, start);
	put_plain(out, "</summary>\n");
	if (listing->blocks.count <= MOST_DRAWN_BLOCKS)
		return;
	put_format(out, "<p>Of its %zu blocks, the hottest %d are drawn", listing->blocks.count,
		   MOST_DRAWN_BLOCKS);
	if (listing->blocks.count > MOST_LISTED_BLOCKS)
		put_format(out, ", and %d are listed", MOST_LISTED_BLOCKS);
	put_plain(out, ".</p>\n");
}

static bool put_function(const struct document *document, const struct block_counts *counts,
			 struct listing *listing)
{
	uint32_t known = document->listed_functions->count,
		 number = page_list_function(document->listed_functions, &listing->start);
	bool ok;

	/* Two builds may have one path. */
	if (number != known)
		return number != KEY_NONE;
	put_summary(document_bytes(document), counts, listing, number);
	ok = put_cycles(document_bytes(document), counts, listing) &&
	     listing_keep_heaviest(listing, MOST_LISTED_BLOCKS);
	put_plain(document_bytes(document), "<div class=code>\n");
	ok = ok &&
	     annotation_show(document, counts, &(listing_list){ .items = listing, .count = 1 }) &&
	     listing_keep_heaviest(listing, MOST_DRAWN_BLOCKS) &&
	     flow_graph_show(document_bytes(document), counts, listing, number);
	put_plain(document_bytes(document), "</div></details>\n");
	return ok;
}

static bool put_functions(const struct document *document, struct block_counts *blocks)
{
	listing_list listings = { 0 };
	bool ok = block_counts_make(blocks) &&
		  listings_find_heaviest(blocks, MOST_FUNCTIONS, &listings);

	if (!ok) {
		listings_free(&listings);
		return false;
	}
	note_blocks(blocks->symbolizer->notes, blocks);
	if (listings.count) {
		put_plain(begin_paragraph(document),
			  "The functions that ran the most instructions, in the stacks of ");
		put_name(document,
			 event_label(identities_event(blocks->counts->identities,
						      listings.items->blocks.items->event_kind)));
		put_plain(document_bytes(document), ".");
		end_paragraph(document);
	} else {
		put_plain(document_bytes(document), "<p>The stacks give no blocks.</p>\n");
	}
	array_each (listing, &listings)
		ok = ok && put_function(document, blocks, listing);
	listings_free(&listings);
	return ok;
}

int listings_show(const struct document *document, struct pebt_query *query, struct pebt_error *err)
{
	struct block_counts blocks = { .counts = &query->counts, .symbolizer = &query->symbolizer };
	bool ok = put_functions(document, &blocks);

	block_counts_free(&blocks);
	return ok ? 0 : error_no_memory(err);
}
