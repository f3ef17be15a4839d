/* SPDX-License-Identifier: MIT */
/* The hot-branch histogram: counted branches, grouped, ranked and named. */
#ifndef ANALYSIS_BRANCHES_BRANCHES_H
#define ANALYSIS_BRANCHES_BRANCHES_H

#include "analysis/branches/outcomes.h"
#include "analysis/ranking.h"
#include "query/counts/branch_counts.h"
#include "query/naming/source_frames.h"
#include "query/naming/symbolizer.h"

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
	ORDER_MISPREDICT_COST,
	ORDER_SOURCE_WEIGHT, /* of all the branches from one instruction, which so stay together */
};

static inline bool order_is_by_mispredicts(enum branch_order order)
{
	return order == ORDER_MISPREDICTS || order == ORDER_MISPREDICT_RATE ||
	       order == ORDER_MISPREDICT_COST;
}

enum branch_kind {
	KIND_CALL,
	KIND_RETURN,
	KIND_CONDITIONAL,
	KIND_INDIRECT,
	KIND_JUMP,
};

struct branch_row {
	struct symbolized from, to;
	struct tally tally;

	/* These are for single branches only, and else zero. */
	enum branch_type type;
	struct source_origin from_origin, to_origin;
	double penalty; /* NAN unless the report has penalties */
	/* By mispredicts, a row is a branch with all its targets, and `to` is the commonest. */
	uint32_t other_targets;
	uint64_t target_weight; /* of `to` alone */
	/*
	 * Its `reached` is 0 unless the branch is conditional; its `targets` is 0 if it is direct.
	 */
	struct outcome outcome;
};

/* What the rows of one source have between them. */
struct source_targets {
	uint32_t count, commonest; /* a row */
	double cycles_lost;
	uint64_t priced_mispredicts; /* those that `cycles_lost` is of */
};

/* Set all above `table`, and zero the rest. */
struct branch_report {
	enum branch_grouping grouping;
	enum branch_order order;
	unsigned kinds; /* a bit for each enum branch_kind to show; 0 for all */
	size_t top;     /* 0 for all */
	struct symbolizer *symbolizer;
	const char *source_function; /* a pattern for symbolizer_is_named(); NULL for all */
	const double *penalties; /* by counted branch, as ORDER_MISPREDICT_COST needs; or NULL */

	const struct branch_table *table;
	uint64_t of_unknown_kind; /* entries that `kinds` left out for that */
	const struct branch_table *counted;
	struct branch_table shown, groups, sources;
	ARRAY(struct source_targets) targets; /* by source */
	outcome_list outcomes;
	ranking_list rankings;
};

/*
 * The counts must outlive the report. For BY_BRANCH they must include ranges. False when memory
 * runs out.
 */
bool branch_report_make(struct branch_report *report, const struct branch_counts *counts);

struct branch_row branch_report_row(const struct branch_report *report, uint32_t number);

void branch_report_free(struct branch_report *report);

#endif
