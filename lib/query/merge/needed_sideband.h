/* SPDX-License-Identifier: MIT */
/* Which side-band goes with the samples that a selection keeps. */
#ifndef QUERY_MERGE_NEEDED_SIDEBAND_H
#define QUERY_MERGE_NEEDED_SIDEBAND_H

#include <pebt/sample.h>

#include "query/merge/merge_plan.h"
#include "query/select/selection.h"

bool sideband_is_needed(const struct pebt_sideband *record, const struct selection *selection,
			const struct merge_plan *plan, const struct catalog *catalog);

#endif
