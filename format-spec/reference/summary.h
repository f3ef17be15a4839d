/* SPDX-License-Identifier: MIT */
/* "The summary": it is worked out afresh from the records, and compared with the stored one. */
#ifndef REFERENCE_SUMMARY_H
#define REFERENCE_SUMMARY_H

#include "samples.h"
#include "sideband.h"

/* The bounds are 0 while it has no numbers. */
struct spread {
	uint64_t count, least, greatest;
};

struct event_totals {
	struct spread periods; /* one for each sample */
	uint64_t entries, weight, samples_with_repeat_count;
};

/* Returns the totals of each of the recording's events, even of those with no samples. */
const struct event_totals *summary_check(const struct tables *tables, const struct sample *samples,
					 const struct sideband *sideband);

#endif
