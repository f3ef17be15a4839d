/* SPDX-License-Identifier: MIT */
/*
 * Deferred call chains. Newer kernels can end a sample's chain with a cookie, and send the user
 * part in a record of its own when the thread next returns to user space. The sample waits here.
 */
#ifndef DECODE_PERF_DEFERRED_H
#define DECODE_PERF_DEFERRED_H

#include "base/array.h"
#include "decode/perf_abi.h"
#include "model/draft.h"

/* An omission. */
#define MISSING_USER_CHAINS "deferred user call chains that never came"

/* Zeroed, it holds none. The oldest is first. */
typedef ARRAY(struct waiting_sample *) waiting_samples;

struct deferred_chain {
	uint64_t cookie, length;
	const uint8_t *addresses; /* in the record */
};

bool perf_deferred_is_awaited(const struct pebt_sample *sample);

/* Keeps a copy of such a sample. False when memory runs out. */
bool perf_deferred_hold(waiting_samples *waiting, struct sample_draft *draft);

/* Reads a CALLCHAIN_DEFERRED record. The cursor shows whether it was sound. */
struct deferred_chain perf_deferred_decode(struct cursor *bytes);

/* Gives the first sample from `start` on that waits for this chain, or the count of all. */
size_t perf_deferred_find(const waiting_samples *waiting, size_t start,
			  const struct deferred_chain *chain);

/*
 * Moves a sample back into the draft that it came from, with the chain in place of its cookie.
 * With a NULL chain, it is left with its kernel part only.
 */
void perf_deferred_take(waiting_samples *waiting, size_t index, const struct deferred_chain *chain,
			struct sample_draft *draft);

void perf_deferred_free(waiting_samples *waiting);

#endif
