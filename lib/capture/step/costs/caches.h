/* SPDX-License-Identifier: MIT */
/*
 * One thread's data caches. Each has lines of 64 bytes in sets of eight, drops the least recently
 * used, and is filled by loads and stores alike. The prefetchers fill nothing: they only say which
 * misses would have been foreseen. So the misses are those of a plain cache.
 */
#ifndef CAPTURE_STEP_COSTS_CACHES_H
#define CAPTURE_STEP_COSTS_CACHES_H

#include <emmintrin.h>

#include "base/key_table.h"
#include "capture/request/model_sizes.h"
#include "capture/step/costs/work.h"

enum {
	LINE_SHIFT = 6,
	CACHE_WAYS = 8,
	STREAM_COUNT = 32,
};

/* The most recently used tag is first. */
struct cache_set {
	__m128i halves[2];
};

struct cache {
	struct cache_set *sets;
	uint64_t set_mask;
	unsigned set_bits;
};

struct caches {
	struct cache levels[CACHE_LEVELS];
	uint64_t streams[STREAM_COUNT]; /* by page: the line that missed last */
	struct key_table written_pages;
	bool failed; /* memory has run out */
};

/* What the stride prefetcher remembers of one instruction's misses. */
struct stride {
	uint32_t last_line;
	int32_t lines;
};

/* False when memory runs out; they must be freed all the same. */
bool caches_init(struct caches *caches, const struct model_sizes *sizes);

/* Puts a line into a cache, and tells whether it was there. No branch depends on that. */
static ALWAYS_INLINE bool cache_touch(const struct cache *cache, uint64_t line)
{
	struct cache_set *set = &cache->sets[line & cache->set_mask];
	uint64_t above = line >> cache->set_bits;
	/* An empty way has the tag 0. */
	__m128i tag = _mm_cvtsi32_si128((int)((uint32_t)(above ^ above >> 31) | 1U << 31));
	__m128i tags = _mm_shuffle_epi32(tag, 0), first = set->halves[0], second = set->halves[1];
	unsigned hits = (unsigned)_mm_movemask_epi8(
		_mm_packs_epi32(_mm_cmpeq_epi32(first, tags), _mm_cmpeq_epi32(second, tags)));
	__m128i way = _mm_set1_epi32(__builtin_ctz(hits | 1 << (2 * CACHE_WAYS - 1)) / 2);
	__m128i stay_first = _mm_cmpgt_epi32(_mm_setr_epi32(0, 1, 2, 3), way),
		stay_second = _mm_cmpgt_epi32(_mm_setr_epi32(4, 5, 6, 7), way);
	__m128i moved_first = _mm_slli_si128(first, 4) | tag,
		moved_second = _mm_slli_si128(second, 4) | _mm_srli_si128(first, 12);

	set->halves[0] = (first & stay_first) | (moved_first & ~stay_first);
	set->halves[1] = (second & stay_second) | (moved_second & ~stay_second);
	return hits;
}

/* For a line that has missed the first cache. `is_foreseen` says that the program prefetches it. */
enum work caches_serve_miss(struct caches *caches, uint64_t line, struct stride *stride,
			    bool is_foreseen);

/* For a store that has missed every cache: whether it is the thread's first such in its page. */
bool caches_take_new_page(struct caches *caches, uint64_t line);

/* Pages that have been written stay so. */
void caches_forget(struct caches *caches);

void caches_free(struct caches *caches);

#endif
