/* SPDX-License-Identifier: MIT */
/* Decodes the kernel's perf records: samples, their deferred call chains, and side-band. */
#ifndef DECODE_KERNEL_RECORDS_H
#define DECODE_KERNEL_RECORDS_H

#include "base/array.h"
#include "decode/perf_abi.h"
#include "decode/perf_events.h"
#include "model/draft.h"

/* What a trace cannot hold is counted in `description`. */
int perf_sample_decode(const struct perf_events *events, uint32_t event, struct perf_record *record,
		       struct sample_draft *draft, struct description *description,
		       struct pebt_error *err);

/* Reads counter values, as a sample or a READ record has them, into the draft. */
void perf_counters_decode(const struct perf_events *events, uint32_t event, struct cursor *bytes,
			  struct sample_draft *draft);

/* Whether perf_sideband_decode() takes this type of record. */
bool perf_sideband_is_kept(uint32_t type);

/*
 * The draft points into the record. A READ record gives a PEBT_TOTAL with no count, and leaves the
 * record's cursor at its counters.
 */
int perf_sideband_decode(const struct perf_events *events, uint32_t event,
			 struct perf_record *record, struct sideband_draft *draft,
			 struct pebt_error *err);

/* Counts a record that the trace will not hold, under a name that says what it was. */
void perf_record_omit(uint32_t type, struct description *description);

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
