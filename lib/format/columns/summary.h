/* SPDX-License-Identifier: MIT */
/* What a data chunk holds, in brief. The index repeats it. See "The summary" in format-spec/. */
#ifndef FORMAT_COLUMNS_SUMMARY_H
#define FORMAT_COLUMNS_SUMMARY_H

#include <pebt/recording.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "format/columns/schema.h"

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

/* Sets all but the recording's id. False when memory runs out. */
bool summarise(const struct tables *tables, struct summary *summary);

/* As summarise(), but only for the samples marked in `kept`, and without side-band. */
bool summarise_kept(const struct tables *tables, const bool *kept, uint64_t period_scale,
		    struct summary *summary);

/* Multiplies a period by `scale`. A missing period counts as 1. */
static inline uint64_t scale_period(uint64_t period, uint64_t scale)
{
	return scale == 1 ? period : saturating_multiply(max_u64(period, 1), scale);
}

/* Whether each of its samples weighs its period, and no sum of them over entries can overflow. */
static inline bool event_summary_has_plain_periods(const struct event_summary *event)
{
	return event->min_period && event->max_period >> 40 == 0 && !event->repeated;
}

/* The event that has all of a chunk's entries, with no repeat count; or NULL. */
static inline const struct event_summary *summary_owner_of_entries(const struct summary *summary)
{
	array_each (event, &summary->events)
		if (event->entries && event->entries == summary->entries && !event->repeated)
			return event;
	return NULL;
}

#endif
