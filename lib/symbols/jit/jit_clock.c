/* SPDX-License-Identifier: MIT */
#include "symbols/jit/jit_clock.h"

enum {
	/* NTP steers CLOCK_MONOTONIC by at most 500 parts in a million, and perf's clock not at
	 * all. */
	NS_PER_NS_OF_DRIFT = 2000,
	SKEW_OF_CPUS_NS = 100000,
};

/* Differences of lesser times cannot overflow, with the drift added. */
#define LATEST_TIME (UINT64_C(1) << 62)

static int64_t drift(struct clock_bound bound, uint64_t time)
{
	return (int64_t)((max_u64(time, bound.time) - min_u64(time, bound.time)) /
			 NS_PER_NS_OF_DRIFT);
}

void jit_clock_see_mapping(struct jit_clock *clock, const struct jit_code *code, uint64_t time)
{
	if (!clock->least.time && !clock->is_shared && code->first_time &&
	    max_u64(time, code->first_time) < LATEST_TIME)
		clock->least = (struct clock_bound){
			.difference = (int64_t)time - (int64_t)code->first_time, .time = time
		};
}

/* When the address first held code. 0 if some load there has no time. */
static uint64_t first_time_at(const struct jit_code *code, uint64_t address)
{
	uint64_t first = UINT64_MAX;

	for (const struct jit_load *load = NULL; (load = jit_code_next_at(code, address, load));)
		first = min_u64(first, load->time);
	return first < LATEST_TIME ? first : 0;
}

/* The load that was the newest at an address throughout a span of the compiler's time. */
static const struct jit_load *load_throughout(const struct jit_code *code, uint64_t address,
					      uint64_t earliest, uint64_t latest)
{
	const struct jit_load *newest = NULL;

	for (const struct jit_load *load = NULL; (load = jit_code_next_at(code, address, load));)
		if (load->time <= latest && (!newest || load->generation > newest->generation))
			newest = load;
	return newest && newest->time <= earliest ? newest : NULL;
}

static uint64_t time_less(uint64_t time, int64_t difference)
{
	return difference > (int64_t)time ? 0 : time - (uint64_t)difference;
}

const struct jit_load *jit_clock_find(struct jit_clock *clock, const struct jit_code *code,
				      uint64_t address, uint64_t time)
{
	uint64_t first = first_time_at(code, address);
	int64_t least, most;

	if (!first || !time || time >= LATEST_TIME)
		return NULL;
	if (clock->is_shared)
		return load_throughout(code, address, time, time);
	most = (int64_t)time - (int64_t)first;
	if (!clock->most.time || most < clock->most.difference + drift(clock->most, time))
		clock->most = (struct clock_bound){ .difference = most, .time = time };
	if (!clock->least.time)
		return NULL;
	most = clock->most.difference + drift(clock->most, time) + SKEW_OF_CPUS_NS;
	least = clock->least.difference - drift(clock->least, time) - SKEW_OF_CPUS_NS;
	clock->is_contradicted |= least > most;
	return clock->is_contradicted
		       ? NULL
		       : load_throughout(code, address, max_u64(time_less(time, most), first),
					 time_less(time, least));
}
