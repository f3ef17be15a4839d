/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "blocks.h"
#include "prose.h"
#include "report.h"
#include "stack_notes.h"

/* These keep the page of a large program small. */
enum {
	MOST_FUNCTIONS = 25,
	MOST_LISTED_BLOCKS = 120,
	MOST_DRAWN_BLOCKS = 40,
};

static bool put_cycles(const struct block_counts *counts, const struct listing *listing)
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
	report_histogram("Cycles from one taken branch to the next", bins);
	array_free(&values);
	return ok;
}

static void put_summary(const struct block_counts *counts, const struct listing *listing,
			uint32_t number)
{
	struct buffer *out = results();
	size_t start;

	put_format(out, "<details id=f%" PRIu32 "%s><summary>", number, number ? "" : " open");
	start = out->size;
	put_site_label(out, counts->symbolizer, &listing->start, true);
	escape_results_as_html(start);
	put_plain(out, "</summary>\n");
	if (listing->blocks.count <= MOST_DRAWN_BLOCKS)
		return;
	put_format(out, "<p>Of its %zu blocks, the hottest %d are drawn", listing->blocks.count,
		   MOST_DRAWN_BLOCKS);
	if (listing->blocks.count > MOST_LISTED_BLOCKS)
		put_format(out, ", and %d are listed", MOST_LISTED_BLOCKS);
	put_plain(out, ".</p>\n");
}

static bool put_function(const struct query *query, const struct block_counts *counts,
			 struct listing *listing)
{
	uint32_t known = query->listed_functions->count,
		 number = page_list_function(query->listed_functions, &listing->start);
	bool ok;

	/* Two builds may have one path. */
	if (number != known)
		return number != KEY_NONE;
	put_summary(counts, listing, number);
	ok = put_cycles(counts, listing) && listing_keep_heaviest(listing, MOST_LISTED_BLOCKS);
	put_plain(results(), "<div class=code>\n");
	ok = ok && blocks_print_annotated(query, counts, &(listing_list){ listing, 1 }) &&
	     listing_keep_heaviest(listing, MOST_DRAWN_BLOCKS) &&
	     report_flow(counts, listing, number);
	put_plain(results(), "</div></details>\n");
	return ok;
}

static bool put_functions(const struct query *query, struct block_counts *blocks)
{
	listing_list listings = { 0 };
	bool ok = block_counts_make(blocks) &&
		  listings_find_heaviest(blocks, MOST_FUNCTIONS, &listings);

	if (ok)
		note_blocks(blocks);
	if (listings.count) {
		put_plain(begin_paragraph(FORMAT_HTML),
			  "The functions that ran the most instructions, in the stacks of ");
		put_name(FORMAT_HTML,
			 event_label(identities_event(&blocks->counts->identities,
						      listings.items->blocks.items->event_kind)));
		put_plain(results(), ".");
		end_paragraph(FORMAT_HTML);
	} else {
		put_plain(results(), "<p>The stacks give no blocks.</p>\n");
	}
	array_each (listing, &listings)
		ok = ok && put_function(query, blocks, listing);
	listings_free(&listings);
	return ok;
}

int report_code(struct query *query)
{
	struct branch_counts counts = { { .with_ranges = true, .with_bins = true } };
	struct block_counts blocks = { &counts, &query->symbolizer };
	struct pebt_error err;
	int status = branch_counts_read(&counts, &query->reading.inputs, &err) < 0 ? fail_with(&err)
		     : put_functions(query, &blocks)                               ? STATUS_SUCCESS
						     : fail("out of memory");

	block_counts_free(&blocks);
	branch_counts_free(&counts);
	return status;
}
