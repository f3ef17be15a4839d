/* SPDX-License-Identifier: MIT */
/* Which side-band goes with the samples that a selection keeps. */
#ifndef EDIT_NEEDED_SIDEBAND_H
#define EDIT_NEEDED_SIDEBAND_H

#include <pebt/sample.h>

#include "edit/merge_plan.h"
#include "edit/selection.h"

bool sideband_is_needed(const struct pebt_sideband *record, const struct selection *selection,
			const struct merge_plan *plan, const struct catalog *catalog);

#endif
