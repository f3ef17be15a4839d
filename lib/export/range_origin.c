/* SPDX-License-Identifier: MIT */
/* What led to a range, as BOLT wants to know it. The counts must have been made with origins. */
#include "export/object_profile.h"

bool range_follows_return(const struct branch_counts *counts, struct symbolizer *symbolizer,
			  const struct range *range)
{
	const struct branch_table *table = &counts->branches;
	struct symbolized source;
	struct tally origin;

	if (!range->origin)
		return false;
	source = symbolize(symbolizer, branch_table_branch(table, range->origin - 1U).from);
	origin = branch_table_tally(table, range->origin - 1);
	return symbolized_branch_type(&source, &origin) == BRANCH_RETURN;
}

bool range_is_entered_from_outside(const struct branch_counts *counts,
				   struct symbolizer *symbolizer, const struct range *range)
{
	struct location start = branch_table_branch(&counts->branches, range->branch).from, origin;
	struct symbolized where;
	uint64_t address;

	if (!range->origin)
		return true;
	start.offset = range->start;
	where = symbolize(symbolizer, start);
	origin = branch_table_branch(&counts->branches, range->origin - 1U).from;
	if (!where.dso || location_space(origin) != location_space(start) ||
	    !dso_address(where.dso, origin.offset, &address))
		return true;
	return where.symbol ? !span_holds(where.symbol->span, address)
			    : range_follows_return(counts, symbolizer, range);
}
