/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/work.h"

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
	[WORK_MULTIPLY] = { "multiply", 3, 0 },
	[WORK_DIVIDE] = { "divide", 40, 0 },
	[WORK_VECTOR] = { "vector", 1, 0 },
	[WORK_FLOAT] = { "float", 3, 0 },
	[WORK_FLOAT_DIVIDE] = { "float-divide", 30, 0 },
	[WORK_X87] = { "x87", 5, 0 },
	[WORK_GATHER] = { "gather", 50, 0 },
	[WORK_STRING] = { "string", 60, 0 },
	[WORK_ATOMIC] = { "atomic", 50, 0 },
	[WORK_SERIALISING] = { "serialising", 200, 0 },
	[WORK_BRANCH] = { "branch", 1, 0 },
	[WORK_INDIRECT_JUMP] = { "indirect-jump", 5, 0 },
	[WORK_CALL] = { "call", 2, 0 },
	[WORK_INDIRECT_CALL] = { "indirect-call", 5, 0 },
	[WORK_TAKEN_BRANCH] = { "taken-branch", 2, 0 },
	[WORK_STRING_LINE] = { "string-line", 8, 0 },
	[WORK_STRING_COMPARISON] = { "string-comparison", 8, 0 },
	[WORK_MISPREDICT] = { "mispredict", 100, 1 << COST_MISPREDICTS },
	[WORK_L2_HIT] = { "l2-hit", 20, MISSES_L1 },
	[WORK_L3_HIT] = { "l3-hit", 80, MISSES_L1 },
	[WORK_RAM_ACCESS] = { "ram-access", 400, MISSES_ALL },
	[WORK_PREFETCH_FROM_CACHE] = { "prefetch-from-cache", 4, MISSES_L1 },
	[WORK_PREFETCH_FROM_RAM] = { "prefetch-from-ram", 20, MISSES_ALL },
	[WORK_NEW_PAGE] = { "new-page", 10000, 0 },
	[WORK_LIGHT_CALL] = { "light-call", 1000, ENTERS_KERNEL },
	[WORK_FILE_CALL] = { "file-call", 3000, ENTERS_KERNEL },
	[WORK_MAPPING_CALL] = { "mapping-call", 10000, ENTERS_KERNEL },
	[WORK_PROCESS_CALL] = { "process-call", 500000, ENTERS_KERNEL },
	[WORK_KERNEL_LINE] = { "kernel-line", 20, 0 },
	[WORK_KERNEL_BYTE] = { "kernel-byte", 0, 1 << COST_SYSTEM_CALL_BYTES },
};

void costs_add_work(struct costs *costs, enum work work, int64_t count)
{
	costs->of[COST_CYCLES] += count * work_prices[work].cycles;
	for (enum cost cost = COST_CYCLES + 1; cost < COST_COUNT; cost++)
		costs->of[cost] += count * (work_prices[work].counts_as >> cost & 1);
}
