/* SPDX-License-Identifier: MIT */
#include "export/callgrind/estimate.h"

#include "export/callgrind/cycles.h"

struct estimate {
	struct callgrind_profile *profile;
	struct call_cycles cycles;
	size_t type;
	u64_array costs; /* by function: its own, and that of its calls out of its cycle */
};

/* A cost that is being shared out, and the number of calls that have yet to get their part. */
struct pool {
	uint64_t cost, entries;
};

enum call_origin {
	FROM_OUTSIDE,
	FROM_ITS_CYCLE
};

/* The last call takes what rounding has left, so the parts add up. */
static uint64_t take_part(struct pool *pool, uint64_t entries)
{
	double exact = (double)pool->cost * (double)entries / (double)max_u64(pool->entries, 1);
	uint64_t part = entries < pool->entries && exact < (double)pool->cost
				? min_u64((uint64_t)exact, pool->cost)
				: pool->cost;

	pool->cost -= part;
	pool->entries -= min_u64(entries, pool->entries);
	return part;
}

static enum call_origin origin_of(const struct estimate *estimate, const struct cost_call *call)
{
	const uint32_t *cycles = estimate->cycles.cycles.items;

	return cycles[caller_of(estimate->profile, call)] == cycles[call->callee] ? FROM_ITS_CYCLE
										  : FROM_OUTSIDE;
}

static uint64_t entries_to(const struct estimate *estimate, uint32_t function,
			   enum call_origin origin)
{
	const struct cost_call *calls = estimate->profile->calls.items;
	uint64_t entries = 0;

	for (uint32_t call = estimate->cycles.first_calls.items[function]; call != KEY_NONE;
	     call = estimate->cycles.next_calls.items[call])
		if (origin_of(estimate, &calls[call]) == origin)
			cost_add(&entries, calls[call].entries);
	return entries;
}

/* Gives what the calls took from the pool. */
static uint64_t share_out(struct estimate *estimate, uint32_t function, enum call_origin origin,
			  struct pool *pool)
{
	struct callgrind_profile *profile = estimate->profile;
	uint64_t before = pool->cost;

	for (uint32_t number = estimate->cycles.first_calls.items[function]; number != KEY_NONE;
	     number = estimate->cycles.next_calls.items[number]) {
		const struct cost_call *call = &profile->calls.items[number];
		uint64_t part;

		if (origin_of(estimate, call) != origin)
			continue;
		part = take_part(pool, call->entries);
		costs_at(profile, &profile->inclusive, number)[estimate->type] = part;
		if (origin == FROM_OUTSIDE)
			cost_add(&estimate->costs.items[caller_of(profile, call)], part);
	}
	return before - pool->cost;
}

/*
 * The calls into a cycle share all of its cost. Those within it only make up what each member lacks
 * of its own cost, so that none shows less than that, or more than the cycle.
 */
static void settle_cycle(struct estimate *estimate, const uint32_t *members, size_t count)
{
	struct callgrind_profile *profile = estimate->profile;
	struct pool whole = { 0 };

	for (size_t i = 0; i < count; i++) {
		cost_add(&whole.cost, estimate->costs.items[members[i]]);
		cost_add(&whole.entries, entries_to(estimate, members[i], FROM_OUTSIDE));
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t own = estimate->costs.items[members[i]];
		uint64_t given = share_out(estimate, members[i], FROM_OUTSIDE, &whole);
		struct pool rest = { .cost = own - min_u64(own, given),
				     .entries = entries_to(estimate, members[i], FROM_ITS_CYCLE) };

		share_out(estimate, members[i], FROM_ITS_CYCLE, &rest);
		costs_at(profile, &profile->uncalled, members[i])[estimate->type] = rest.cost;
	}
}

static bool estimate_type(struct estimate *estimate)
{
	const struct callgrind_profile *profile = estimate->profile;
	const uint32_t *order = estimate->cycles.order.items,
		       *cycles = estimate->cycles.cycles.items;

	if (!array_reset(&estimate->costs, profile->functions.count))
		return false;
	for (size_t site = 0; site < profile->sites.count; site++)
		cost_add(&estimate->costs.items[profile->sites.items[site].function],
			 costs_at(profile, &profile->self, site)[estimate->type]);
	/* Callees come first. */
	for (size_t end = estimate->cycles.order.count, first; end; end = first) {
		for (first = end - 1; first && cycles[order[first - 1]] == cycles[order[first]];)
			first--;
		settle_cycle(estimate, &order[first], end - first);
	}
	return true;
}

bool estimate_inclusive_costs(struct callgrind_profile *profile)
{
	struct estimate estimate = { .profile = profile };
	bool ok = call_cycles_find(&estimate.cycles, profile);

	for (; ok && estimate.type < profile->types.count; estimate.type++)
		ok = profile->types.items[estimate.type].has_chains || estimate_type(&estimate);
	call_cycles_free(&estimate.cycles);
	array_free(&estimate.costs);
	return ok;
}

bool has_estimated_costs(const struct callgrind_profile *profile)
{
	bool lacks_chains = false;

	array_each (type, &profile->types)
		lacks_chains |= !type->has_chains;
	array_each (call, &profile->calls)
		if (call->entries)
			return lacks_chains;
	return false;
}
