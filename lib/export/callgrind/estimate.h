/* SPDX-License-Identifier: MIT */
/*
 * Inclusive costs where no chain measured them. As in gprof, each call of a function is taken to
 * cost the same, and a cycle is taken for one function.
 */
#ifndef EXPORT_CALLGRIND_ESTIMATE_H
#define EXPORT_CALLGRIND_ESTIMATE_H

#include "export/callgrind/profile.h"

/* False when memory runs out. */
bool estimate_inclusive_costs(struct callgrind_profile *profile);

/* Whether some of the profile's inclusive costs are estimates. */
bool has_estimated_costs(const struct callgrind_profile *profile);

#endif
