/* SPDX-License-Identifier: MIT */
/* Decodes the kernel's perf records: samples, and side-band. */
#ifndef DECODE_KERNEL_RECORDS_H
#define DECODE_KERNEL_RECORDS_H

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

#endif
