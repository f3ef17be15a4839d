/* SPDX-License-Identifier: MIT */
/*
 * Inclusive costs where no chain measured them. As in gprof, each call of a function is taken to
 * cost the same, and functions that call each other in a circle are taken for one.
 */
#include "export/callgrind/profile.h"
#include "program/graphs/components.h"

struct estimate {
	struct callgrind_profile *profile;
	sort_list calls;                /* by callee; none is from the callee itself */
	u32_array first_calls, callers; /* by function, and by call */
	struct components cycles;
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

static enum call_origin origin_of(const struct estimate *estimate, uint32_t call)
{
	const struct component_node *nodes = estimate->cycles.nodes.items;

	return nodes[estimate->callers.items[call]].component ==
			       nodes[estimate->calls.items[call].key].component
		       ? FROM_ITS_CYCLE
		       : FROM_OUTSIDE;
}

static uint64_t entries_to(const struct estimate *estimate, uint32_t function,
			   enum call_origin origin)
{
	const uint32_t *first = &estimate->first_calls.items[function];
	uint64_t entries = 0;

	for (uint32_t call = first[0]; call < first[1]; call++)
		if (origin_of(estimate, call) == origin)
			cost_add(&entries,
				 estimate->profile->links.items[estimate->calls.items[call].value]
					 .entries);
	return entries;
}

/* Gives what the calls took from the pool. */
static uint64_t share_out(struct estimate *estimate, uint32_t function, enum call_origin origin,
			  struct pool *pool)
{
	struct callgrind_profile *profile = estimate->profile;
	const uint32_t *first = &estimate->first_calls.items[function];
	uint64_t before = pool->cost;

	for (uint32_t call = first[0]; call < first[1]; call++) {
		uint64_t link = estimate->calls.items[call].value, part;

		if (origin_of(estimate, call) != origin)
			continue;
		part = take_part(pool, profile->links.items[link].entries);
		costs_at(profile, &profile->inclusive, link)[estimate->type] = part;
		if (origin == FROM_OUTSIDE)
			cost_add(&estimate->costs.items[estimate->callers.items[call]], part);
	}
	return before - pool->cost;
}

/*
 * The calls into a cycle share all of its cost. Those within it only make up what each member lacks
 * of its own cost, so that none shows less than that, or more than the cycle.
 */
static bool settle_cycle(struct estimate *estimate, const uint32_t *members, size_t count)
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
		uint32_t unknown;

		share_out(estimate, members[i], FROM_ITS_CYCLE, &rest);
		if (!rest.cost)
			continue;
		unknown = callgrind_link(profile, LINK_CALL, 0, members[i]);
		if (unknown == KEY_NONE)
			return false;
		costs_at(profile, &profile->inclusive, unknown)[estimate->type] = rest.cost;
	}
	return true;
}

static bool estimate_type(struct estimate *estimate)
{
	struct callgrind_profile *profile = estimate->profile;
	const struct component_node *nodes = estimate->cycles.nodes.items;
	const uint32_t *order = estimate->cycles.order.items;
	bool ok = array_reset(&estimate->costs, profile->functions->all.count);

	for (size_t site = 0; ok && site < profile->sites.count; site++)
		cost_add(&estimate->costs.items[profile->sites.items[site].function],
			 costs_at(profile, &profile->self, site)[estimate->type]);
	/* Callees come first. */
	for (size_t end = estimate->cycles.order.count, first; ok && end; end = first) {
		for (first = end - 1;
		     first && nodes[order[first - 1]].component == nodes[order[first]].component;)
			first--;
		ok = settle_cycle(estimate, &order[first], end - first);
	}
	return ok;
}

static bool find_cycles(struct estimate *estimate)
{
	const struct callgrind_profile *profile = estimate->profile;
	size_t functions = profile->functions->all.count;
	sort_list *calls = &estimate->calls;
	bool ok = true;

	for (size_t i = 0; ok && i < profile->links.count; i++) {
		const struct cost_link *link = &profile->links.items[i];

		if (link->type == LINK_CALL && link->entries &&
		    profile->sites.items[link->site].function != link->to)
			ok = array_append(calls,
					  ((struct sort_item){ .key = link->to, .value = i }));
	}
	ok = ok && sort_items(calls->items, calls->count) &&
	     components_prepare(&estimate->cycles, functions);
	array_each (call, calls)
		ok = ok &&
		     array_append(
			     &estimate->callers,
			     profile->sites.items[profile->links.items[call->value].site].function);
	for (size_t function = 0; ok && function <= functions; function++)
		ok = array_append(&estimate->first_calls,
				  (uint32_t)sort_list_from(calls, function));
	estimate->cycles.first_edges = estimate->first_calls.items;
	estimate->cycles.targets = estimate->callers.items;
	for (uint32_t function = 0; ok && function < functions; function++)
		components_search(&estimate->cycles, function);
	return ok;
}

bool callgrind_profile_estimate(struct callgrind_profile *profile)
{
	struct estimate estimate = { .profile = profile };
	bool ok = true;

	for (; ok && estimate.type < profile->types.count; estimate.type++) {
		if (profile->types.items[estimate.type].chained_kind != KEY_NONE)
			continue;
		ok = (estimate.first_calls.count || find_cycles(&estimate)) &&
		     estimate_type(&estimate);
		profile->has_estimates = estimate.calls.count;
	}
	array_free(&estimate.calls);
	array_free(&estimate.first_calls);
	array_free(&estimate.callers);
	components_free(&estimate.cycles);
	array_free(&estimate.costs);
	return ok;
}
