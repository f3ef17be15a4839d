/* SPDX-License-Identifier: MIT */
/* Every sample of a query, as `pebt hot` counts them, kept to be listed once it has run. */
#ifndef EXPORT_DATASET_KEPT_SAMPLES_H
#define EXPORT_DATASET_KEPT_SAMPLES_H

#include "analysis/samples/readings.h"
#include "analysis/samples/sampled_ips.h"
#include "export/dataset/sample_spool.h"

/* Zeroed, it is empty. */
struct kept_samples {
	struct sample_spool spool;
	struct sampled_ips ips;
	struct string_table comms;
	bool has_times;
	uint64_t first_time, last_time;
	struct readings readings;
};

/* Adds it to the query as an analysis. It must not move afterwards. */
int kept_samples_join(struct kept_samples *samples, struct pebt_query *query,
		      struct pebt_error *err);

void kept_samples_free(struct kept_samples *samples);

#endif
