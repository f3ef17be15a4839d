/* SPDX-License-Identifier: MIT */
/* Samples and side-band as a perf.data file. */
#ifndef EXPORT_PERF_DATA_H
#define EXPORT_PERF_DATA_H

#include "base/sink.h"
#include "query/query.h"

struct perf_data_totals {
	uint64_t samples, entries;
	uint64_t too_large; /* samples that were left out */
	uint64_t repeated;  /* samples whose repeat count went into their period */
	uint64_t grouped;   /* samples that became one for each event of their group */
};

/* With no samples, it writes nothing. The sink is not finished. */
int write_perf_data(struct pebt_query *query, struct sink *sink, struct perf_data_totals *totals,
		    struct pebt_error *err);

#endif
