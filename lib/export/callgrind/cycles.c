/* SPDX-License-Identifier: MIT */
/* Tarjan's search for strongly connected components, from callees to callers. */
#include "export/callgrind/cycles.h"

struct visit {
	uint32_t number; /* in the order of the search, from 1; 0 if it has not been reached */
	uint32_t lowest; /* of the numbers of the open functions that it leads to */
	uint32_t next_call;
};

struct cycle_search {
	const struct callgrind_profile *profile;
	struct call_cycles *found;
	ARRAY(struct visit) visits; /* by function */
	uint32_t visited;
	u32_array path; /* in place of recursion, since a trace chooses the depth */
	u32_array open; /* functions that have been reached, and are in no cycle yet */
};

static bool link_calls(struct call_cycles *cycles, const struct callgrind_profile *profile)
{
	if (!array_resize(&cycles->first_calls, profile->functions.count) ||
	    !array_resize(&cycles->next_calls, profile->calls.count))
		return false;
	array_each (first, &cycles->first_calls)
		*first = KEY_NONE;
	for (uint32_t i = 0; i < profile->calls.count; i++) {
		const struct cost_call *call = &profile->calls.items[i];

		if (!call->entries || caller_of(profile, call) == call->callee)
			continue;
		cycles->next_calls.items[i] = cycles->first_calls.items[call->callee];
		cycles->first_calls.items[call->callee] = i;
	}
	return true;
}

static bool enter(struct cycle_search *search, uint32_t function)
{
	search->visited++;
	search->visits.items[function] =
		(struct visit){ .number = search->visited,
				.lowest = search->visited,
				.next_call = search->found->first_calls.items[function] };
	return array_append(&search->path, function) && array_append(&search->open, function);
}

static bool leave(struct cycle_search *search, uint32_t function)
{
	const struct visit *visit = &search->visits.items[function];

	search->path.count--;
	while (visit->lowest == visit->number && !search->found->cycles.items[function]) {
		uint32_t member = search->open.items[--search->open.count];

		search->found->cycles.items[member] = visit->number;
		if (!array_append(&search->found->order, member))
			return false;
	}
	return true;
}

static bool step(struct cycle_search *search)
{
	uint32_t function = search->path.items[search->path.count - 1], caller;
	struct visit *visit = &search->visits.items[function];

	if (visit->next_call == KEY_NONE)
		return leave(search, function);
	caller = caller_of(search->profile, &search->profile->calls.items[visit->next_call]);
	if (!search->visits.items[caller].number)
		return enter(search, caller);
	if (!search->found->cycles.items[caller])
		visit->lowest =
			(uint32_t)min_u64(visit->lowest, search->visits.items[caller].lowest);
	visit->next_call = search->found->next_calls.items[visit->next_call];
	return true;
}

bool call_cycles_find(struct call_cycles *cycles, const struct callgrind_profile *profile)
{
	struct cycle_search search = { .profile = profile, .found = cycles };
	bool ok = link_calls(cycles, profile) &&
		  array_reset(&cycles->cycles, profile->functions.count) &&
		  array_reset(&search.visits, profile->functions.count);

	for (uint32_t function = 0; ok && function < profile->functions.count; function++) {
		ok = search.visits.items[function].number || enter(&search, function);
		while (ok && search.path.count)
			ok = step(&search);
	}
	array_free(&search.visits);
	array_free(&search.path);
	array_free(&search.open);
	return ok;
}

void call_cycles_free(struct call_cycles *cycles)
{
	array_free(&cycles->first_calls);
	array_free(&cycles->next_calls);
	array_free(&cycles->cycles);
	array_free(&cycles->order);
}
