/* SPDX-License-Identifier: MIT */
/* Memory samples, by the code that made them or by the data that they touched. */
#ifndef ANALYSIS_SAMPLES_MEMORY_H
#define ANALYSIS_SAMPLES_MEMORY_H

#include "analysis/ranking.h"
#include "analysis/samples/data_groups.h"
#include "analysis/samples/memory_tally.h"
#include "base/histograms.h"
#include "program/stacks/sampled_ips.h"

enum memory_order {
	MEMORY_ORDER_TOTAL_LATENCY,
	MEMORY_ORDER_MEAN_LATENCY,
	MEMORY_ORDER_SAMPLES,
	MEMORY_ORDER_TLB_MISSES,
	MEMORY_ORDER_LOCKED,
	MEMORY_ORDER_MODIFIED,
};

/*
 * Samples are counted in cells: one for each IP, each group of data, or, where data is named, each
 * pair of those. A row has one or more. Most cells of a large table have a sample or two, so
 * their tallies are not kept, but made from their histograms.
 */
struct memory_cell {
	uint64_t weight;
	uint32_t next_in_row; /* its number plus 1, or 0 */
};

/* Set all above `ips`, and zero the rest. */
struct memory_report {
	enum memory_grouping grouping;
	enum memory_order order;
	size_t top; /* 0 for all */
	struct sampled_ips ips;

	ARRAY(struct memory_cell) cells;
	struct histograms accesses; /* by cell */

	struct buffer bin;
	sort_list bins;
	bool has_accesses; /* that a first reading found, and a second is to name */
	bool failed;
	struct limit limit;
	struct data_groups groups;
	struct key_table pairs;
	u32_array first_cells;  /* by row, which is a group of IPs or of data: a number plus 1 */
	uint64_t other_samples; /* those with no memory access, or no IP to group by */
	ranking_list rankings;
};

static inline bool memory_is_grouped_by_code(const struct memory_report *report)
{
	return report->grouping <= MEMORY_BY_FUNCTION;
}

static inline bool memory_is_grouped_by_name(const struct memory_report *report)
{
	return report->grouping >= MEMORY_BY_VARIABLE;
}

/* Adds the report to the query as an analysis. The report must not move afterwards. */
int memory_report_join(struct memory_report *report, struct pebt_query *query,
		       struct pebt_error *err);

/* After the query has run. To name data, it reads the samples again. */
int memory_report_rank(struct memory_report *report, struct pebt_error *err);

struct memory_row {
	struct memory_tally tally;
	struct spread latency;
	struct data_group data; /* zero if the row is code */
	struct code_label code; /* for named data, the instruction that waited longest for it */
};

/* It sets `failed` when memory runs out. */
struct memory_row memory_report_row(struct memory_report *report, uint32_t number);

void memory_report_free(struct memory_report *report);

#endif
