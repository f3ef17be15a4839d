/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/work.h"

#include "model/events.h"

enum {
	MISSES_L1 = 1 << COST_L1_MISSES,
	MISSES_ALL = MISSES_L1 | 1 << COST_LLC_MISSES,
	ENTERS_KERNEL = 1 << COST_SYSTEM_CALLS,
};

/*
 * The unit is a simple instruction, so that all sums are whole and exact. The prices come from
 * tests/bench/cost/fit.py; docs/model.md has the method.
 */
const struct work_price work_prices[WORK_COUNT] = {
	[WORK_PADDING] = { "padding", 0, 0 },
	[WORK_SIMPLE] = { "simple", 1, 0 },
	[WORK_MULTIPLY] = { "multiply", 1, 0 },
	[WORK_DIVIDE] = { "divide", 8, 0 },
	[WORK_VECTOR] = { "vector", 1, 0 },
	[WORK_FLOAT] = { "float", 1, 0 },
	[WORK_FLOAT_DIVIDE] = { "float-divide", 17, 0 },
	[WORK_X87] = { "x87", 22, 0 },
	[WORK_GATHER] = { "gather", 33, 0 },
	[WORK_STRING] = { "string", 75, 0 },
	[WORK_ATOMIC] = { "atomic", 16, 0 },
	[WORK_SERIALISING] = { "serialising", 190, 0 },
	[WORK_BRANCH] = { "branch", 1, 0 },
	[WORK_INDIRECT_JUMP] = { "indirect-jump", 8, 0 },
	[WORK_CALL] = { "call", 5, 0 },
	[WORK_INDIRECT_CALL] = { "indirect-call", 5, 0 },
	[WORK_TAKEN_BRANCH] = { "taken-branch", 1, 0 },
	[WORK_STRING_LINE] = { "string-line", 10, 0 },
	[WORK_STRING_COMPARISON] = { "string-comparison", 14, 0 },
	[WORK_MISPREDICT] = { "mispredict", MISPREDICT_CYCLES, 1 << COST_MISPREDICTS },
	[WORK_L2_HIT] = { "l2-hit", 26, MISSES_L1 },
	[WORK_L3_HIT] = { "l3-hit", 260, MISSES_L1 },
	[WORK_RAM_ACCESS] = { "ram-access", 270, MISSES_ALL },
	[WORK_PREFETCH_FROM_CACHE] = { "prefetch-from-cache", 22, MISSES_L1 },
	[WORK_PREFETCH_FROM_RAM] = { "prefetch-from-ram", 33, MISSES_ALL },
	[WORK_NEW_PAGE] = { "new-page", 41000, 0 },
	[WORK_LIGHT_CALL] = { "light-call", 6500, ENTERS_KERNEL },
	[WORK_FILE_CALL] = { "file-call", 23000, ENTERS_KERNEL },
	[WORK_MAPPING_CALL] = { "mapping-call", 32000, ENTERS_KERNEL },
	[WORK_PROCESS_CALL] = { "process-call", 1100000, ENTERS_KERNEL },
	[WORK_KERNEL_LINE] = { "kernel-line", 62, 0 },
	[WORK_KERNEL_BYTE] = { "kernel-byte", 0, 1 << COST_SYSTEM_CALL_BYTES },
};

void costs_add_work(struct costs *costs, enum work work, int64_t count)
{
	costs->of[COST_CYCLES] += count * work_prices[work].cycles;
	for (enum cost cost = COST_CYCLES + 1; cost < COST_COUNT; cost++)
		costs->of[cost] += count * (work_prices[work].counts_as >> cost & 1);
}
