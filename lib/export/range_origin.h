/* SPDX-License-Identifier: MIT */
/* What led to a range, as BOLT wants to know it. The counts must have been made with origins. */
#ifndef EXPORT_RANGE_ORIGIN_H
#define EXPORT_RANGE_ORIGIN_H

#include "query/counts/branch_counts.h"

bool range_follows_return(const struct branch_counts *counts, struct symbolizer *symbolizer,
			  const struct range *range);

/* Whether it was entered from outside its function. BOLT then credits the call before it. */
bool range_is_entered_from_outside(const struct branch_counts *counts,
				   struct symbolizer *symbolizer, const struct range *range);

#endif
