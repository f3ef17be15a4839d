/* SPDX-License-Identifier: MIT */
#include "stack_notes.h"

#include <inttypes.h>

void note_attribution(const struct branch_counts *counts)
{
	if (counts->uses_attributed)
		note(&console_notes,
		     "some anonymous huge pages are attributed to the file whose text they lie in");
}

int fail_without_branches(const struct query *query, const struct branch_counts *counts,
			  const char *things)
{
	if (!counts->samples)
		return fail("%s: no %s to show: %s", query->name, things, query_why_empty(query));
	return fail("%s: no %s to show: its %" PRIu64
		    " samples have no branches (perf records them with -b); "
		    "`pebt hot` shows where they fell",
		    query->name, things, counts->samples);
}
