/* SPDX-License-Identifier: MIT */
/* How long each entry of a stack took: its cycles, or where there are none, its instructions. */
#ifndef ANALYSIS_LATENCY_RANGE_CLOCK_H
#define ANALYSIS_LATENCY_RANGE_CLOCK_H

#include "program/blocks/branch_roles.h"
#include "query/numbered_stacks.h"

enum clock_unit {
	CLOCK_NONE,
	CLOCK_CYCLES,
	CLOCK_INSTRUCTIONS,
};

struct branch_clock {
	uint8_t unit; /* enum clock_unit */
	bool has_ranges;
};

/* Zeroed, it is empty. */
struct range_clock {
	const struct branch_roles *roles;
	ARRAY(struct branch_clock) kinds, branches;
	u32_array instructions_before; /* by executed block, and one more; modulo 2^32 */
	bool needs_cycles;
};

/* False when memory runs out. */
bool range_clock_make(struct range_clock *clock, const struct branch_roles *roles);

/* Gives the time from one branch to the next entry. False if that is not known. */
static inline bool range_clock_read(const struct range_clock *clock, uint32_t before,
				    struct numbered_entry entry, uint64_t *time)
{
	struct branch_clock how = clock->branches.items[entry.branch];
	uint32_t first = clock->roles->of.items[before].to,
		 last = clock->roles->of.items[entry.branch].from;

	if (!how.unit || (how.has_ranges && !branch_roles_allow(clock->roles, first, last)))
		return false;
	*time = how.unit == CLOCK_CYCLES ? entry.cycles
					 : clock->instructions_before.items[last + 1] -
						   clock->instructions_before.items[first];
	/* The counter stops at its greatest value. */
	return how.unit == CLOCK_CYCLES
		       ? entry.cycles < UINT16_MAX
		       : block_of(&clock->roles->blocks->blocks.items[last])->instructions;
}

void range_clock_free(struct range_clock *clock);

#endif
