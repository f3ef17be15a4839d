/* SPDX-License-Identifier: MIT */
/* What each IP, branch source and range of one event in one run is counted towards. */
#ifndef COMPARE_ATTRIBUTIONS_H
#define COMPARE_ATTRIBUTIONS_H

#include "base/key_table.h"
#include "base/numbers.h"
#include "model/location.h"

struct attribution {
	uint32_t subject;
	uint32_t part; /* for its events, or for its cycles; plus 1, or 0 */
	uint16_t instructions, units;
	float expected_cycles; /* a range's mean over both sides; 0 if it is unmatched */
};

struct attribution_key {
	uint64_t space_and_size, offset;
};

/*
 * Every run's are kept until all runs are surveyed, so they are only listed then, and each run's
 * are indexed when it is measured. Zeroed, it is empty.
 */
struct attributions {
	ARRAY(struct attribution) all;
	ARRAY(struct attribution_key) listed; /* parallel to `all`, until they are indexed */
	struct key_table keys;                /* the same, after that */
};

/* `size` is 0, or for a range: 1 plus the bytes before its last instruction. */
static inline struct attribution_key attribution_key_of(struct location end, uint64_t size)
{
	return (struct attribution_key){ .space_and_size =
						 pack_pair(location_space(end), (uint32_t)size),
					 .offset = end.offset };
}

static inline bool attribution_key_is_of_range(const struct attribution_key *key)
{
	return (uint32_t)key->space_and_size != 0;
}

/* These give false when memory runs out. Those with one key may differ only in having a part. */
bool attributions_add(struct attributions *attributions, struct attribution_key key,
		      struct attribution attribution);
bool attributions_index(struct attributions *attributions);

void attributions_free(struct attributions *attributions);

#endif
