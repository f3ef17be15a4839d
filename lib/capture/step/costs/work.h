/* SPDX-License-Identifier: MIT */
/* The kinds of work that the model tells apart, and the costs that a trace stores for them. */
#ifndef CAPTURE_STEP_COSTS_WORK_H
#define CAPTURE_STEP_COSTS_WORK_H

#include <stdint.h>

/* Change it with any price or rule, since only traces of one version can be compared. */
#define MODEL_VERSION "1"

enum work {
	/* An instruction is one of these. */
	WORK_PADDING,
	WORK_SIMPLE,
	WORK_MULTIPLY,
	WORK_DIVIDE,
	WORK_VECTOR,
	WORK_FLOAT,
	WORK_FLOAT_DIVIDE,
	WORK_X87,
	WORK_GATHER,
	WORK_STRING,
	WORK_ATOMIC,
	WORK_SERIALISING,
	WORK_BRANCH,
	WORK_INDIRECT_JUMP,
	WORK_CALL, /* or a return */
	WORK_INDIRECT_CALL,

	/* The rest shows only when it runs. */
	WORK_TAKEN_BRANCH,
	WORK_STRING_LINE,
	WORK_STRING_COMPARISON,
	WORK_MISPREDICT,
	/* Each miss of the first cache is one of these five. */
	WORK_L2_HIT,
	WORK_L3_HIT,
	WORK_RAM_ACCESS,
	WORK_PREFETCH_FROM_CACHE,
	WORK_PREFETCH_FROM_RAM,
	WORK_NEW_PAGE,

	/* A system call is one of these four. */
	WORK_LIGHT_CALL,
	WORK_FILE_CALL,
	WORK_MAPPING_CALL,
	WORK_PROCESS_CALL,
	WORK_KERNEL_LINE,
	WORK_KERNEL_BYTE,
	WORK_COUNT
};

/* Each is an event of the trace. */
enum cost {
	COST_INSTRUCTIONS,
	COST_CYCLES,
	COST_SYSTEM_CALLS,
	COST_SYSTEM_CALL_BYTES,
	/* Only --model gives the rest. */
	COST_L1_MISSES,
	COST_LLC_MISSES,
	COST_MISPREDICTS,
	COST_COUNT
};

struct costs {
	int64_t of[COST_COUNT];
};

struct work_price {
	const char *name;
	uint32_t cycles;
	uint32_t counts_as; /* a bit for each cost, besides cycles, that it adds 1 to */
};

extern const struct work_price work_prices[WORK_COUNT];

void costs_add_work(struct costs *costs, enum work work, int64_t count);

static inline void costs_add(struct costs *sum, const struct costs *more)
{
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		sum->of[cost] += more->of[cost];
}

#endif
