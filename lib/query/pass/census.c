/* SPDX-License-Identifier: MIT */
#include "query/pass/census.h"

#include <sys/stat.h>

#include "base/huge_pages.h"

enum {
	SHARE_FOR_CENSUS = 8,
	BITS_PER_THING = 32, /* so it misses under 2% */
};

struct taking {
	const struct limit *limit;
	struct census census;
};

static bool can_be_read_again(const struct inputs *inputs)
{
	struct stat status;

	for (size_t i = inputs->first; !inputs->copies && i < inputs->path_count; i++)
		if (strcmp(inputs->paths[i], "-") == 0 || stat(inputs->paths[i], &status) < 0 ||
		    !S_ISREG(status.st_mode))
			return false;
	return true;
}

static int take(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct taking *taking = context;

	(void)err;
	if (item->batch && taking->limit->take_chunk)
		taking->limit->take_chunk(item, &taking->census);
	for (struct pebt_record record;
	     item->batch && item->records && records_next(item->records, &record);)
		if (record.sample)
			taking->limit->take_sample(record.sample, &taking->census);
	return taking->census.count > taking->limit->most ? PASS_STOP : 0;
}

/* If the census fails, so will the pass, which says why. */
bool limit_is_passed(struct limit *limit, const struct inputs *inputs, uint64_t so_far)
{
	unsigned bits = bit_length(limit->most * BITS_PER_THING);
	struct taking taking = { .limit = limit, .census.hash_shift = 64 - bits };
	struct inputs again;

	if (so_far <= limit->most / SHARE_FOR_CENSUS || so_far > limit->most || limit->is_taken)
		return so_far > limit->most;
	limit->is_taken = true;
	taking.census.bits =
		can_be_read_again(inputs)
			? with_huge_pages(calloc(((size_t)1 << bits) / 64 + 1, sizeof(uint64_t)))
			: NULL;
	if (!taking.census.bits)
		return false;
	again = inputs_again(inputs);
	again.first = again.opened = inputs->first;
	again.settings.filter = inputs->settings.filter;
	again.settings.skips_contents = true;
	pass_run(&again,
		 &(struct pass){ .decoding = limit->decoding, .take = take, .context = &taking },
		 NULL);
	inputs_close(&again);
	free(taking.census.bits);
	return taking.census.count > limit->most;
}
