/* SPDX-License-Identifier: MIT */
/* How long it takes from a function's call to its return, or from one address to another. */
#ifndef ANALYSIS_LATENCY_LATENCY_H
#define ANALYSIS_LATENCY_LATENCY_H

#include "analysis/flow/flow_walk.h"
#include "analysis/ranking.h"
#include "program/blocks/branch_roles.h"
#include "query/numbered_stacks.h"

/* How long each entry of a stack took: its cycles, or where there are none, its instructions. */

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

struct latency_row {
	uint32_t event_kind;
	struct location from, to; /* `to` is unused for a function */
	struct tally starts;      /* the calls, or the times that `from` was passed */
	double time; /* by which it is ranked; NAN if none of its calls was seen whole */
};

enum latency_order {
	LATENCY_ORDER_COUNT,
	LATENCY_ORDER_MEAN,
	LATENCY_ORDER_MEDIAN,
	LATENCY_ORDER_P90,
	LATENCY_ORDER_P99,
	LATENCY_ORDER_MAX,
};

/* Set `top` and `order`, make `clock`, and zero the rest. */
struct latency_report {
	size_t top; /* 0 for all */
	enum latency_order order;
	struct range_clock clock;

	ARRAY(struct latency_row) rows;
	ranking_list rankings;
	struct episodes episodes; /* by row */
	size_t untimed;           /* the rows that an order by time has put last */
	bool is_rounded; /* an address is at no taken branch, so a whole range around it counts */
};

/* These read the stacks again. */

/* `function` is a pattern for symbolizer_is_named(), or NULL. */
int latency_of_calls(struct latency_report *report, struct pebt_query *query, const char *function,
		     struct pebt_error *err);

/* Each is a "0x" address, or a function's name with an optional "+0x" offset. */
int latency_between(struct latency_report *report, struct pebt_query *query, const char *from,
		    const char *to, struct pebt_error *err);

/* For those two. False when memory runs out. */
bool latency_report_rank(struct latency_report *report, const struct pebt_query *query);

void latency_report_free(struct latency_report *report);

#endif
