/* SPDX-License-Identifier: MIT */
/* Fills a Callgrind profile from counted branches and blocks. */
#ifndef EXPORT_CALLGRIND_BRANCH_COSTS_H
#define EXPORT_CALLGRIND_BRANCH_COSTS_H

#include "export/callgrind/profile.h"
#include "program/blocks/block_counts.h"

/*
 * A jump has one count, so the branches come from one event, on all core types: the one that has
 * most. KEY_NONE if there are no branches.
 */
uint32_t choose_branch_event(const struct branch_counts *counts);

/* These give false when memory runs out. */
bool add_branch_cost_types(struct callgrind_profile *profile, const struct block_counts *blocks,
			   uint32_t event_kind);
bool add_branch_costs(struct callgrind_profile *profile, const struct block_counts *blocks,
		      uint32_t event_kind);

#endif
