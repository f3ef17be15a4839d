/* SPDX-License-Identifier: MIT */

#include "render/views/stack_notes.h"

#include <inttypes.h>

int explain_no_branches(const struct pebt_query *query, const char *things, struct pebt_error *err)
{
	if (!query_samples(query))
		return nothing_to_show(err, "%s: no %s to show: %s", query_name(query), things,
				       query_why_empty(query));
	return nothing_to_show(err,
			       "%s: no %s to show: its %" PRIu64
			       " samples have no branches (" BRANCHES_HINT "); "
			       "`pebt hot` shows where they fell",
			       query_name(query), things, query_samples(query));
}

int find_blocks(struct pebt_query *query, const char *things, struct pebt_error *err)
{
	const struct block_counts *blocks = program_blocks(query);

	if (!branch_table_count(&query_counts(query)->branches))
		return explain_no_branches(query, things, err);
	if (!blocks)
		return error_no_memory(err);
	note_blocks(query_notes(query), blocks);
	if (blocks->blocks.count)
		return 0;
	for (uint32_t kind = 0; kind < query_identities(query)->events.count; kind++) {
		const struct pebt_event *event = pebt_query_event(query, kind);

		if (event_why_no_ranges(event))
			return nothing_to_show(err,
					       "%s: no %s to show for %s: %s; `pebt branches` "
					       "shows what they hold",
					       query_name(query), things, event_label(event),
					       event_why_no_ranges(event));
	}
	return nothing_to_show(err,
			       "%s: no %s to show: no two entries in a row make a range that can "
			       "have run; `pebt branches` shows the entries",
			       query_name(query), things);
}
