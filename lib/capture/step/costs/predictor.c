/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/predictor.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

bool predictor_init(struct predictor *predictor, uint64_t entries)
{
	*predictor = (struct predictor){ .base = calloc(BASE_ENTRIES, sizeof(uint32_t)),
					 .tagged = calloc(entries, sizeof(uint32_t)),
					 .index_mask = entries - 1 };
	return predictor->base && predictor->tagged;
}

static uint32_t outcome_in(uint32_t entry)
{
	return (uint16_t)(entry >> CONFIDENCE_BITS);
}

static ALWAYS_INLINE void learn(uint32_t *entry, uint32_t outcome)
{
	uint32_t confidence = *entry & MOST_CONFIDENCE, change = outcome_in(*entry) ^ outcome;

	*entry = !change      ? *entry + (confidence < MOST_CONFIDENCE)
		 : confidence ? *entry - 1
			      : *entry ^ change << CONFIDENCE_BITS;
}

/* Takes an entry with a longer history. One that is in use only loses confidence. */
static void allocate(const struct predictor *predictor, size_t history, uint32_t outcome)
{
	for (; history < HISTORY_COUNT; history++) {
		struct predictor_slot slot = predictor_slot(predictor, history);

		if (!(*slot.entry & MOST_CONFIDENCE)) {
			*slot.entry = slot.tag | outcome << CONFIDENCE_BITS;
			return;
		}
		--*slot.entry;
	}
}

/*
 * The longest history that has been right before makes the prediction. To trust a new entry would
 * turn each rare outcome into a second mistake.
 */
uint32_t predictor_take(struct predictor *predictor, uint32_t code, uint32_t outcome)
{
	uint32_t *entries[1 + HISTORY_COUNT] = { &predictor->base[code % BASE_ENTRIES] }, expected;
	unsigned matching = 1, confident = 1, longest,
		 trusted; /* the first two have a bit for each */

	if (UNLIKELY(!*entries[0])) {
		*entries[0] = outcome << CONFIDENCE_BITS;
		predictor->base_used = max_u64(predictor->base_used, code % BASE_ENTRIES + 1);
		return 0;
	}
#pragma GCC unroll 4
	for (size_t i = 1; i <= HISTORY_COUNT; i++) {
		struct predictor_slot slot = predictor_slot(predictor, i - 1);

		entries[i] = slot.entry;
		matching |= (unsigned)((*slot.entry ^ slot.tag) < 1 << PREDICTION_BITS) << i;
		confident |= (unsigned)((*slot.entry & MOST_CONFIDENCE) != 0) << i;
	}
	longest = 31 - (unsigned)__builtin_clz(matching);
	trusted = 31 - (unsigned)__builtin_clz(matching & confident);
	expected = outcome_in(*entries[trusted]);
	if (expected != outcome && outcome_in(*entries[longest]) != outcome)
		allocate(predictor, longest, outcome);
	if (longest != trusted)
		learn(entries[longest], outcome);
	learn(entries[trusted], outcome);
	return expected;
}

void predictor_forget(struct predictor *predictor)
{
	memset(predictor->base, 0, predictor->base_used * sizeof(*predictor->base));
	memset(predictor->tagged, 0, (predictor->index_mask + 1) * sizeof(*predictor->tagged));
	memset(predictor->histories, 0, sizeof(predictor->histories));
	predictor->base_used = 0;
}

void predictor_free(struct predictor *predictor)
{
	free(predictor->base);
	free(predictor->tagged);
}
