/* SPDX-License-Identifier: MIT */
/* What the inputs hold, from their chunks' summaries and side-band. A zeroed overview is empty. */
#ifndef QUERY_COUNTS_OVERVIEW_H
#define QUERY_COUNTS_OVERVIEW_H

#include "query/pass/inputs.h"

struct totals {
	struct amount amount;
	uint64_t samples, entries, sideband;
	uint64_t lost_records, lost_samples, throttles;
	uint64_t chunks;
};

struct event_totals {
	uint64_t samples, entries, period_sum;
	uint64_t total; /* the sum of its PEBT_TOTAL records, or of a cost's counts */
	bool has_total;
};

struct recording_overview {
	struct totals totals;
	bool has_times;
	uint64_t first_time, last_time;
	ARRAY(struct event_totals) events; /* may be shorter than the recording's list */
	struct key_table pids, cpus;       /* those that have samples */
};

struct object_overview {
	bool has_samples;
	struct embed_totals embedded;
	uint64_t file_hash;
};

struct overview {
	struct totals totals;
	struct embed_totals embedded;
	ARRAY(struct recording_overview) recordings; /* in the catalog's order */
	ARRAY(struct object_overview) objects;       /* by object number */
};

/* Call for each chunk of a pass that decodes BATCH_SIDEBAND and BATCH_AMOUNT. */
int overview_take(struct overview *overview, const struct catalog *catalog,
		  const struct scan_item *item, struct pebt_error *err);

/*
 * Call after the last chunk and before identities_settle(), which moves embedded contents from one
 * object to another.
 */
void overview_finish(struct overview *overview, const struct catalog *catalog);

void overview_free(struct overview *overview);

static inline struct event_totals totals_of_event(const struct recording_overview *recording,
						  size_t event)
{
	return event < recording->events.count ? recording->events.items[event]
					       : (struct event_totals){ 0 };
}

#endif
