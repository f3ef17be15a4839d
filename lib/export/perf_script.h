/* SPDX-License-Identifier: MIT */
/* Samples as the text that `perf script --show-mmap-events` prints. */
#ifndef EXPORT_PERF_SCRIPT_H
#define EXPORT_PERF_SCRIPT_H

#include "base/sink.h"
#include "query/query.h"

/* The fields that --fields can add to the IP and the branches. */
enum script_field {
	SCRIPT_COMM,
	SCRIPT_PID, /* with the tid */
	SCRIPT_CPU,
	SCRIPT_TIME,
	SCRIPT_PERIOD,
	SCRIPT_EVENT,
	SCRIPT_ALL,
};

static inline bool script_has(unsigned fields, enum script_field field)
{
	return fields & (1U << field | 1U << SCRIPT_ALL);
}

struct script_totals {
	uint64_t samples, entries;
	uint64_t empty;      /* samples that have nothing to print */
	const char *program; /* the first that was mapped, or NULL */
	bool mixes_events, has_single_branches;
};

int write_perf_script(struct pebt_query *query, unsigned fields, struct sink *sink,
		      struct script_totals *totals, struct pebt_error *err);

#endif
