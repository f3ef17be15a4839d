/* SPDX-License-Identifier: MIT */
/* What the inputs hold, from their chunks' summaries and side-band. A zeroed overview is empty. */
#ifndef ANALYSIS_OVERVIEW_H
#define ANALYSIS_OVERVIEW_H

#include "import/inputs.h"

struct totals {
	uint64_t samples, entries, sideband;
	uint64_t lost_records, lost_samples, throttles;
	uint64_t chunks;
};

struct event_totals {
	uint64_t samples, entries, period_sum;
	uint64_t total; /* as its counters gave it */
	bool has_total;
};

struct recording_overview {
	struct totals totals;
	bool has_times;
	uint64_t first_time, last_time;
	ARRAY(struct event_totals) events; /* it may stop short of the recording's events */
	struct key_table pids, cpus;       /* that have samples */
};

struct overview {
	struct totals totals;
	struct embed_totals embedded;
	ARRAY(struct recording_overview) recordings; /* as in the catalog */
	ARRAY(bool) sampled_objects;                 /* by object number */
};

int overview_read(struct overview *overview, struct inputs *inputs, struct pebt_error *err);
void overview_free(struct overview *overview);

#endif
