/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/predictor.h"

#include <stdlib.h>

#include "base/compiler.h"

enum {
	MOST_CONFIDENCE = 3,
	TAG_BITS = 16,
};

struct lookup {
	struct predictor_entry *entry;
	uint16_t tag;
};

bool predictor_init(struct predictor *predictor, uint64_t entries)
{
	*predictor = (struct predictor){ .tables = calloc((HISTORY_COUNT + 1) * entries,
							  sizeof(*predictor->tables)),
					 .index_bits = (unsigned)__builtin_ctzll(entries) };
	return predictor->tables;
}

static ALWAYS_INLINE struct lookup look_up(const struct predictor *predictor, uint32_t code,
					   size_t history)
{
	uint64_t hash = (predictor->histories[history] ^ (uint64_t)code << 24) * 0xd6e8feb86659fd93;
	uint64_t top = hash >> (64 - TAG_BITS - predictor->index_bits);

	return (struct lookup){ .entry = &predictor->tables[(history + 1) << predictor->index_bits |
							    top >> TAG_BITS],
				.tag = (uint16_t)(top | 1) };
}

static ALWAYS_INLINE void learn(struct predictor_entry *entry, uint32_t outcome)
{
	if (entry->outcome == outcome)
		entry->confidence =
			(uint8_t)(entry->confidence + (entry->confidence < MOST_CONFIDENCE));
	else if (entry->confidence)
		entry->confidence--;
	else
		entry->outcome = outcome;
}

/* Takes an entry with a longer history. One that is in use only loses confidence. */
static void allocate(struct predictor *predictor, struct predictor_entry *base, uint32_t code,
		     uint32_t outcome, size_t history)
{
	for (; history < HISTORY_COUNT; history++) {
		struct lookup found = look_up(predictor, code, history);

		if (!found.entry->confidence) {
			*found.entry =
				(struct predictor_entry){ .outcome = outcome, .tag = found.tag };
			base->depth = (uint8_t)(history < base->depth ? base->depth : history + 1);
			return;
		}
		found.entry->confidence--;
	}
}

/*
 * The longest history that has been right before makes the prediction. To trust a new entry would
 * turn each rare outcome into a second mistake.
 */
uint32_t predictor_take(struct predictor *predictor, uint32_t code, uint32_t outcome)
{
	uint16_t tag = (uint16_t)((code >> predictor->index_bits) + 1);
	struct predictor_entry *base =
		&predictor->tables[code & ((1U << predictor->index_bits) - 1)];
	struct predictor_entry *longest = base, *trusted = base;
	size_t matched = 0;
	uint32_t expected;

	if (UNLIKELY(base->tag != tag)) {
		*base = (struct predictor_entry){ .outcome = outcome, .tag = tag };
		return 0;
	}
	for (size_t history = 0; history < base->depth; history++) {
		struct lookup found = look_up(predictor, code, history);
		bool matches = found.entry->tag == found.tag;

		longest = matches ? found.entry : longest;
		matched = matches ? history + 1 : matched;
		trusted = matches & (found.entry->confidence > 0) ? found.entry : trusted;
	}
	expected = trusted->outcome;
	if (UNLIKELY(expected != outcome && longest->outcome != outcome))
		allocate(predictor, base, code, outcome, matched);
	if (longest != trusted)
		learn(longest, outcome);
	learn(trusted, outcome);
	return expected;
}

void predictor_free(struct predictor *predictor)
{
	free(predictor->tables);
}
