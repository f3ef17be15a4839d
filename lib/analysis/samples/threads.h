/* SPDX-License-Identifier: MIT */
/* Which threads or processes the samples fell in. */
#ifndef ANALYSIS_SAMPLES_THREADS_H
#define ANALYSIS_SAMPLES_THREADS_H

#include "analysis/ranking.h"
#include "base/string_table.h"
#include "query/query.h"

struct thread_row {
	uint32_t event_kind, recording;
	bool has_ids;
	int32_t pid, tid;
	const char *comm; /* at its last sample; for a process, its main thread's if that has any */
	bool has_main_threads_comm;
	struct tally tally;
};

/* Set all above `identities`, and zero the rest. */
struct thread_report {
	bool by_process, sorts_by_samples;
	size_t top;

	struct identities *identities;
	struct key_table keys;
	struct string_table comms;
	ARRAY(struct thread_row) rows;
	bool lacks_periods;
	ranking_list rankings;
};

/* Adds the report to the query as an analysis. The report must not move afterwards. */
int thread_report_join(struct thread_report *report, struct pebt_query *query,
		       struct pebt_error *err);

/* After the query has run. False when memory runs out. */
bool thread_report_rank(struct thread_report *report);

void thread_report_free(struct thread_report *report);

#endif
