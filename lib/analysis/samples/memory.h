/* SPDX-License-Identifier: MIT */
/* Memory samples, by the code that made them or by the data that they touched. */
#ifndef ANALYSIS_SAMPLES_MEMORY_H
#define ANALYSIS_SAMPLES_MEMORY_H

#include "analysis/ranking.h"
#include "analysis/samples/data_names.h"
#include "analysis/samples/memory_tally.h"
#include "analysis/samples/sampled_ips.h"
#include "base/histograms.h"

enum memory_grouping {
	MEMORY_BY_INSTRUCTION,
	MEMORY_BY_FUNCTION,
	MEMORY_BY_LEVEL,
	MEMORY_BY_PAGE,
	MEMORY_BY_CACHE_LINE,
	MEMORY_BY_VARIABLE, /* and other data by its mapping */
	MEMORY_BY_FIELD,    /* and other data as by variable */
};

enum memory_order {
	MEMORY_ORDER_TOTAL_LATENCY,
	MEMORY_ORDER_MEAN_LATENCY,
	MEMORY_ORDER_SAMPLES,
	MEMORY_ORDER_TLB_MISSES,
	MEMORY_ORDER_LOCKED,
	MEMORY_ORDER_MODIFIED,
};

/* What a row stands for when it is not code. */
struct data_group {
	uint32_t event_kind;
	uint8_t level;
	bool has_address, has_pid;
	int32_t pid; /* none for kernel addresses, which all processes share */
	uint64_t address;
	struct data_name name; /* by page or line, only the object of the first sample's address */
};

/*
 * Samples are counted in cells: one for each IP, each group of data, or, where data is named, each
 * pair of those. A row has one or more.
 */
struct memory_cell {
	struct memory_tally tally;
	uint32_t next_in_row; /* its number plus 1, or 0 */
};

struct memory_row {
	struct memory_tally tally;
	uint32_t first_cell; /* its number plus 1 */
};

/* Set all above `ips`, and zero the rest. */
struct memory_report {
	enum memory_grouping grouping;
	enum memory_order order;
	size_t top; /* 0 for all */
	struct sampled_ips ips;

	ARRAY(struct memory_cell) cells;
	struct histograms latencies; /* by cell */
	struct buffer bin;
	struct pebt_query *query;
	struct loaded_objects loaded;
	bool has_accesses; /* that a first reading found, and a second is to name */
	struct string_table field_names;
	struct key_table data_keys, pairs;
	ARRAY(struct data_group) data_groups;
	ARRAY(struct memory_row) rows; /* parallel to `ips.groups`, or to `data_groups` */
	uint64_t other_samples;        /* those with no memory access, or no IP to group by */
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

/* A row's code; or for named data, the instruction that waited longest for it. Else empty. */
struct code_label memory_report_code(const struct memory_report *report, uint32_t row);

/* False when memory runs out. */
bool memory_report_latency(const struct memory_report *report, uint32_t row,
			   struct spread *latency);

void memory_report_free(struct memory_report *report);

#endif
