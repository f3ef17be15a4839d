/* SPDX-License-Identifier: MIT */
/* The hot-branch histogram: counted branches, grouped, ranked and named. */
#ifndef ANALYSIS_BRANCHES_H
#define ANALYSIS_BRANCHES_H

#include "analysis/branch_counts.h"
#include "analysis/symbolizer.h"

enum branch_grouping {
	BY_BRANCH,
	BY_FUNCTION,
	BY_OBJECT,
};

enum branch_order {
	ORDER_WEIGHT,
	ORDER_COUNT,
	ORDER_MISPREDICTS,
	ORDER_MISPREDICT_RATE,
	ORDER_MEAN_CYCLES,
	ORDER_TOTAL_CYCLES,
};

/* The ranked branches of one kind of event. Unlike events are never summed or ranked together. */
struct ranking {
	const struct pebt_event *event;
	struct tally total;
	size_t distinct;
	u32_array top; /* numbers in the counts */
};

struct branch_row {
	struct site from, to;
	bool has_from_address, has_to_address; /* not for an object, or all of its unnamed code */
	const struct tally *tally;
	enum branch_type type;
};

/* Set all above `counts`, and zero the rest. */
struct branch_report {
	enum branch_grouping grouping;
	enum branch_order order;
	size_t top; /* 0 for all */
	struct symbolizer *symbolizer;

	struct branch_counts *counts;
	struct branch_counts groups;
	ARRAY(struct ranking) rankings;
};

/* The counts must outlive the report. False when memory runs out. */
bool branch_report_make(struct branch_report *report, struct branch_counts *counts);

struct branch_row branch_report_row(const struct branch_report *report, uint32_t number);

void branch_report_free(struct branch_report *report);

#endif
