/* SPDX-License-Identifier: MIT */
/* What a data chunk holds, in brief. The index repeats it. See "The summary" in format-spec/. */
#ifndef FORMAT_COLUMNS_SUMMARY_H
#define FORMAT_COLUMNS_SUMMARY_H

#include <pebt/recording.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"

#define SUMMARY_COLUMN "summ"

struct event_summary {
	uint64_t event;
	uint64_t samples, entries;
	uint64_t period_sum;             /* of period times repeat count */
	uint64_t min_period, max_period; /* a sample with no period has 0 */
	uint64_t repeated;               /* samples that have a repeat count */
};

struct summary {
	uint8_t recording_id[PEBT_RECORDING_ID_SIZE];
	uint64_t samples, entries, sideband;
	uint64_t lost_records, lost_samples;
	uint64_t timed_samples, first_time, last_time;
	ARRAY(struct event_summary) events; /* those that have samples, in ascending order */
	u64_array cpus, pids;               /* of samples, ascending */
};

void summary_encode(const struct summary *summary, struct buffer *out);

/* Reuses the arrays in `summary`. */
int summary_decode(struct cursor bytes, struct summary *summary, struct pebt_error *err);

/* Empties it, but keeps its memory. */
void summary_clear(struct summary *summary);
void summary_free(struct summary *summary);

#endif
