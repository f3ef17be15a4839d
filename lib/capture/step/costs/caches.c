/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/caches.h"

enum {
	PAGE_LINES = 64,
	/* In lines. Intel's manual gives its stride prefetcher a reach of 2 KiB. */
	LONGEST_STRIDE = 32,
	STREAM_REACH = 2,
};

bool caches_init(struct caches *caches, const struct model_sizes *sizes)
{
	*caches = (struct caches){ 0 };
	for (size_t i = 0; i < CACHE_LEVELS; i++) {
		struct cache *cache = &caches->levels[i];
		uint64_t sets = sizes->of[i] / (CACHE_WAYS << LINE_SHIFT);

		*cache = (struct cache){ .sets = calloc(sets, sizeof(*cache->sets)),
					 .set_mask = sets - 1,
					 .set_bits = (unsigned)__builtin_ctzll(sets) };
		caches->failed |= !cache->sets;
	}
	return !caches->failed;
}

static bool follows_stride(struct stride *stride, uint64_t line)
{
	int32_t lines = (int32_t)((uint32_t)line - stride->last_line);
	bool follows = lines == stride->lines && lines && lines >= -LONGEST_STRIDE &&
		       lines <= LONGEST_STRIDE;

	*stride = (struct stride){ .last_line = (uint32_t)line, .lines = lines };
	return follows;
}

/* It sees a walk through memory that several instructions share. */
static bool follows_stream(struct caches *caches, uint64_t line)
{
	uint64_t *last = &caches->streams[line / PAGE_LINES % STREAM_COUNT], lines = line - *last;

	*last = line;
	return lines && lines + STREAM_REACH <= 2 * (uint64_t)STREAM_REACH;
}

enum work caches_serve_miss(struct caches *caches, uint64_t line, struct stride *stride,
			    bool is_foreseen)
{
	is_foreseen |= follows_stride(stride, line);
	is_foreseen |= follows_stream(caches, line);
	if (cache_touch(&caches->levels[1], line))
		return is_foreseen ? WORK_PREFETCH_FROM_CACHE : WORK_L2_HIT;
	if (cache_touch(&caches->levels[2], line))
		return is_foreseen ? WORK_PREFETCH_FROM_CACHE : WORK_L3_HIT;
	return is_foreseen ? WORK_PREFETCH_FROM_RAM : WORK_RAM_ACCESS;
}

bool caches_take_new_page(struct caches *caches, uint64_t line)
{
	const uint64_t page[] = { line / PAGE_LINES };
	uint32_t known = caches->written_pages.count,
		 number = key_table_add(&caches->written_pages, &page);

	caches->failed |= number == KEY_NONE;
	return number == known;
}

void caches_forget(struct caches *caches)
{
	for (struct cache *cache = caches->levels; cache < caches->levels + CACHE_LEVELS; cache++)
		memset(cache->sets, 0, (cache->set_mask + 1) * sizeof(*cache->sets));
	memset(caches->streams, 0, sizeof(caches->streams));
}

void caches_free(struct caches *caches)
{
	for (size_t i = 0; i < CACHE_LEVELS; i++)
		free(caches->levels[i].sets);
	key_table_free(&caches->written_pages);
}
