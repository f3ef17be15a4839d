/* SPDX-License-Identifier: MIT */
#include "blocks.h"

#include "commands.h"
#include "stack_notes.h"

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
	bool ok = name ? listings_find(blocks, name, &listings)
		       : listings_find_heaviest(blocks, 1, &listings);
	bool found = listings.count;

	if (ok && found)
		ok = query->format == FORMAT_DOT ? blocks_print_dot(blocks, &listings)
						 : blocks_print_annotated(query, blocks, &listings);
	listings_free(&listings);
	if (!ok)
		return fail("out of memory");
	return found ? STATUS_SUCCESS
		     : fail("%s: no blocks ran in a function %s%s%s; `pebt blocks` names those "
			    "that have some",
			    query->name, name ? "'" : "", name ? name : "that the selection names",
			    name ? "'" : "");
}

static int report_on(struct query *query, const struct branch_counts *counts,
		     struct block_counts *blocks)
{
	if (!counts->branches.tallies.count)
		return fail_without_branches(query, counts, "blocks");
	if (!block_counts_make(blocks))
		return fail("out of memory");
	note_blocks(blocks);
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
