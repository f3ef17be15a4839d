/* SPDX-License-Identifier: MIT */
/* Fills a Callgrind profile from samples and their call chains. */
#ifndef EXPORT_CALLGRIND_SAMPLE_COSTS_H
#define EXPORT_CALLGRIND_SAMPLE_COSTS_H

#include "analysis/samples/hot.h"
#include "export/callgrind/profile.h"

/* These give false when memory runs out. */

/* Adds a type of cost for each event that the report has ranked. */
bool add_sample_cost_types(struct callgrind_profile *profile, const struct hot_report *report);

/* The stacks must be grouped by instruction. */
bool add_sample_costs(struct callgrind_profile *profile, const struct sampled_stacks *stacks);

#endif
