/* SPDX-License-Identifier: MIT */
/* Which threads, processes or regions the samples fell in. */
#ifndef ANALYSIS_SAMPLES_THREADS_H
#define ANALYSIS_SAMPLES_THREADS_H

#include "analysis/ranking.h"
#include "base/string_table.h"
#include "query/query.h"

enum thread_grouping {
	GROUP_BY_THREAD,
	GROUP_BY_PROCESS,
	GROUP_BY_REGION,
};

struct thread_row {
	uint32_t event_kind, recording;
	bool has_ids;
	int32_t pid, tid;
	const char *comm; /* at its last sample; for a process, its main thread's if that has any */
	bool has_main_threads_comm;
	uint32_t region; /* its number in the recording, or 0 */
	struct tally tally;
	uint64_t total_weight; /* with the regions that are nested in it */
};

/* Set all above `identities`, and zero the rest. */
struct thread_report {
	enum thread_grouping grouping;
	bool sorts_by_samples;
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
