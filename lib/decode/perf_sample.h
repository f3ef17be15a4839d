/* SPDX-License-Identifier: MIT */
/* perf's sample record. The fields are in the order that perf_output_sample() writes them. */
#ifndef DECODE_PERF_SAMPLE_H
#define DECODE_PERF_SAMPLE_H

#include "decode/perf_events.h"
#include "model/draft.h"

/* What a trace cannot hold is counted in `description`. */
int perf_sample_decode(const struct perf_events *events, uint32_t event, struct perf_record *record,
		       struct sample_draft *draft, struct description *description,
		       struct pebt_error *err);

/* Reads counter values, as a sample or a READ record has them, into the draft. */
void perf_counters_decode(const struct perf_events *events, uint32_t event, struct cursor *bytes,
			  struct sample_draft *draft);

#endif
