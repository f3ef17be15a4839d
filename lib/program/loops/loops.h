/* SPDX-License-Identifier: MIT */
/* The loops that were seen to go round, with how often they did. */
#ifndef PROGRAM_LOOPS_LOOPS_H
#define PROGRAM_LOOPS_LOOPS_H

#include "program/loops/control_flow.h"

/* With fewer sampled entries, a loop's mean trips are not known to within a third. */
enum {
	LEAST_ENTRIES = 30
};

/* Blocks are given by their numbers among the executed ones. Sums include the loops within it. */
struct loop {
	uint32_t event_kind;
	const struct flow_graph *graph;
	uint64_t start;  /* the address of its header */
	uint32_t header; /* KEY_NONE if that was only jumped to, and not seen to run */
	uint32_t latch;  /* the block that most often leads back to the header */
	uint32_t parent; /* or KEY_NONE */
	uint32_t end;    /* the loops within it follow it, up to this number */
	uint32_t depth;  /* from 1 */

	struct flow_count entries, back_edges;
	struct flow_count header_exits; /* if the header is a test that may leave before the body
					   runs; else 0 */
	bool is_irreducible;            /* it was entered elsewhere than at its header too */
	bool is_tangled; /* no one block begins its trips, so it counts as irreducible too */

	uint64_t instructions,
		bytes; /* of the blocks that ran; no instructions if some lack their code */
	uint64_t instructions_run;                   /* as instructions_run() gives them */
	uint64_t ranges, timed, cycles;              /* of the ranges that end in it */
	uint64_t exit_mispredicts, exit_predictions; /* of the taken branches that leave it */
};

/* Zeroed, it is empty. */
struct loops {
	const struct branch_roles *roles;
	ARRAY(struct loop) all;
	u32_array innermost;            /* by executed block: a loop, or KEY_NONE */
	ARRAY(bool) cuts_cycles;        /* by executed block: as in struct nesting */
	u64_array instructions_run;     /* by event kind: in all code */
	uint64_t ranges, opaque_ranges; /* all; and those in code where no loop can be told */
};

/* The roles must outlive the loops. False when memory runs out. */
bool loops_find(struct loops *loops, const struct branch_roles *roles);

/* `block` may be KEY_NONE. */
static inline bool loop_holds(const struct loops *loops, uint32_t loop, uint32_t block)
{
	return block != KEY_NONE &&
	       loops->innermost.items[block] - loop < loops->all.items[loop].end - loop;
}

/* The loop whose header a block is, or KEY_NONE. */
static inline uint32_t loop_headed_by(const struct loops *loops, uint32_t block)
{
	uint32_t loop = loops->innermost.items[block];

	return loop != KEY_NONE && loops->all.items[loop].header == block ? loop : KEY_NONE;
}

/* One that nearly always ends in its first trip, as a retry does, is straight code. */
static inline bool loop_seldom_goes_round(const struct loop *loop)
{
	return !loop->is_tangled && loop->back_edges.weight < loop->entries.weight / 10;
}

/* How often its body began, for each entry. NAN if no entry was seen, or it is tangled. */
double loop_mean_trips(const struct loop *loop);

/* NAN if none of its ranges was timed, or it is tangled. */
double loop_cycles_of_trip(const struct loop *loop);

/*
 * Where its source is shown: the branch that closes it, which compilers give the loop's own line.
 */
struct symbolized loop_source(const struct loops *loops, const struct loop *loop);

void loops_free(struct loops *loops);

#endif
