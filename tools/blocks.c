/* SPDX-License-Identifier: MIT */
#include "blocks.h"

#include <inttypes.h>

#include "commands.h"
#include "stack_notes.h"

static void note_ranges(const struct pebt_event *event, const struct kind_results *results)
{
	const struct range_totals *ranges = &results->ranges;

	if (event_why_no_ranges(event))
		note(&console_notes, "%s gives no blocks: %s", event_label(event),
		     event_why_no_ranges(event));
	note_range_faults(ranges);
	if (results->observed)
		note(&console_notes,
		     "%" PRIu64 " of %" PRIu64
		     " ranges lie in code that is not at hand%s, so they are "
		     "split only at the branches that were seen taken",
		     results->observed, ranges->count,
		     x86_is_available() ? " or is not x86"
					: " (this pebt was built without Zydis)");
}

static int fail_without_blocks(const struct query *query, const struct branch_counts *counts)
{
	for (uint32_t kind = 0; kind < counts->identities.events.count; kind++) {
		const struct pebt_event *event = identities_event(&counts->identities, kind);

		if (event_why_no_ranges(event))
			return fail("%s: no blocks to show for %s: %s; `pebt branches` shows what "
				    "they hold",
				    query->name, event_label(event), event_why_no_ranges(event));
	}
	return fail(
		"%s: no blocks to show: no two entries in a row make a range that can have run; "
		"`pebt branches` shows the entries",
		query->name);
}

static int show_function(struct query *query, const struct block_counts *blocks)
{
	const char *name = query->values[OPTION_ANNOTATE].text;
	listing_list listings = { 0 };
	bool ok = listings_find(blocks, name, &listings), found = listings.count;

	if (ok && found)
		ok = query->format == FORMAT_DOT ? blocks_print_dot(blocks, &listings)
						 : blocks_print_annotated(query, blocks, &listings);
	listings_free(&listings);
	if (!ok)
		return fail("out of memory");
	return found ? STATUS_SUCCESS
		     : fail("%s: no blocks ran in a function '%s'; `pebt blocks` names those that "
			    "have some",
			    query->name, name);
}

static int report_on(struct query *query, const struct branch_counts *counts,
		     struct block_counts *blocks)
{
	if (!counts->branches.tallies.count)
		return fail_without_branches(query, counts, "blocks");
	if (!block_counts_make(blocks))
		return fail("out of memory");
	note_attribution(counts);
	for (uint32_t kind = 0; kind < blocks->kinds.count; kind++)
		if (blocks->blocks.count || blocks->kinds.items[kind].ranges.count)
			note_ranges(identities_event(&counts->identities, kind),
				    &blocks->kinds.items[kind]);
	if (!blocks->blocks.count)
		return fail_without_blocks(query, counts);
	if (query->values[OPTION_ANNOTATE].given || query->format == FORMAT_DOT)
		return show_function(query, blocks);
	return blocks_print_table(query, blocks);
}

static int answer(struct query *query)
{
	struct branch_counts counts = { { .with_ranges = true, .with_bins = true } };
	struct block_counts blocks = { &counts, &query->symbolizer };
	struct pebt_error err;
	int status = branch_counts_read(&counts, &query->reading.inputs, &err) < 0
			     ? fail_with(&err)
			     : report_on(query, &counts, &blocks);

	block_counts_free(&blocks);
	branch_counts_free(&counts);
	return status;
}

static int run(const struct options *options)
{
	const struct option_value *values = options->values;

	if ((values[OPTION_ANNOTATE].given || values[OPTION_BLOCK_FORMAT].number == FORMAT_DOT) &&
	    (values[OPTION_BLOCK_SORT].given || values[OPTION_BLOCK_GROUPING].given ||
	     values[OPTION_TOP].given))
		return usage_error(
			"blocks",
			"--sort, --by and --top are for the table, not for --annotate or dot");
	return query_run(options, answer);
}

const struct command blocks_command = {
	.name = "blocks",
	.operands = "[TRACE...]",
	.summary = "Show the hottest basic blocks, or one function's code",
	.example = "pebt blocks run.pebt --annotate main",
	.options = (const enum option_id[]){ OPTION_ANNOTATE, OPTION_BLOCK_SORT,
					     OPTION_BLOCK_GROUPING, OPTION_TOP, OPTION_BLOCK_FORMAT,
					     OPTION_BINARY, OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
