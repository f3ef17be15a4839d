/* SPDX-License-Identifier: MIT */
#include "export/callgrind/profile.h"

static uint32_t add_location(struct key_table *keys, struct location location)
{
	const uint64_t key[] = { location.offset, location_space(location) };

	return key_table_add(keys, &key);
}

static uint32_t add_pair(struct key_table *keys, uint32_t first, uint32_t second)
{
	const uint64_t key[] = { pack_pair(first, second) };

	return first == KEY_NONE || second == KEY_NONE ? KEY_NONE : key_table_add(keys, &key);
}

static bool add_row(const struct callgrind_profile *profile, u64_array *rows)
{
	size_t count = rows->count + profile->types.count;

	return array_extend(rows, count);
}

static uint32_t function_at(struct callgrind_profile *profile, struct location location)
{
	struct location start =
		!location.object && location.offset == UNKNOWN_CALLER
			? location
			: symbolizer_function_of(query_symbolizer(profile->query), location);
	uint32_t number = add_location(&profile->function_keys, start);

	if (number != profile->functions.count)
		return number;
	return array_append(&profile->functions, start) && add_row(profile, &profile->uncalled)
		       ? number
		       : KEY_NONE;
}

uint32_t callgrind_site(struct callgrind_profile *profile, struct location location)
{
	uint32_t number = add_location(&profile->site_keys, location);
	struct cost_site site = { .location = location };

	if (number != profile->sites.count)
		return number < profile->sites.count ? number : KEY_NONE;
	site.function = function_at(profile, location);
	return site.function != KEY_NONE && add_row(profile, &profile->self) &&
			       array_append(&profile->sites, site)
		       ? number
		       : KEY_NONE;
}

uint32_t callgrind_call(struct callgrind_profile *profile, uint32_t site, uint32_t callee)
{
	uint32_t number = add_pair(&profile->call_keys, site, callee);
	const struct cost_call call = { .site = site, .callee = callee };

	if (number != profile->calls.count)
		return number;
	return array_append(&profile->calls, call) && add_row(profile, &profile->inclusive)
		       ? number
		       : KEY_NONE;
}

uint32_t callgrind_jump(struct callgrind_profile *profile, uint32_t site, uint32_t target)
{
	uint32_t number = add_pair(&profile->jump_keys, site, target);
	const struct cost_jump jump = { .site = site, .target = target };

	return number != profile->jumps.count || array_append(&profile->jumps, jump) ? number
										     : KEY_NONE;
}

static bool add_unknown_call(struct callgrind_profile *profile, uint32_t callee, size_t type)
{
	uint32_t call = callgrind_call(
		profile, callgrind_site(profile, location_of(UNKNOWN_CALLER, NULL)), callee);

	if (call == KEY_NONE)
		return false;
	/* callgrind_annotate would take the cost of no calls for the caller's own. */
	profile->calls.items[call].samples = 1;
	costs_at(profile, &profile->inclusive, call)[type] =
		costs_at(profile, &profile->uncalled, callee)[type];
	return true;
}

bool callgrind_add_unknown_calls(struct callgrind_profile *profile)
{
	for (size_t call = 0, known = profile->calls.count; call < known; call++) {
		uint32_t callee = profile->calls.items[call].callee;

		for (size_t type = 0; type < profile->types.count; type++)
			if (costs_at(profile, &profile->uncalled, callee)[type] &&
			    !add_unknown_call(profile, callee, type))
				return false;
	}
	return true;
}

void callgrind_profile_free(struct callgrind_profile *profile)
{
	array_free(&profile->types);
	array_free(&profile->functions);
	array_free(&profile->sites);
	array_free(&profile->calls);
	array_free(&profile->jumps);
	array_free(&profile->self);
	array_free(&profile->inclusive);
	array_free(&profile->uncalled);
	key_table_free(&profile->function_keys);
	key_table_free(&profile->site_keys);
	key_table_free(&profile->call_keys);
	key_table_free(&profile->jump_keys);
}
