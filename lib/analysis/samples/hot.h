/* SPDX-License-Identifier: MIT */
/* Where the samples fell: by function, line, instruction or object, weighted by period. */
#ifndef ANALYSIS_SAMPLES_HOT_H
#define ANALYSIS_SAMPLES_HOT_H

#include "analysis/ranking.h"
#include "analysis/samples/hot_rows.h"

enum hot_order {
	HOT_ORDER_EVENTS,
	HOT_ORDER_SAMPLES,
};

/* Set all above `stacks`, zero the rest, and have `stacks` join the query. */
struct hot_report {
	enum code_grouping grouping;
	enum hot_order order;
	size_t top;         /* 0 for all */
	bool with_children; /* not for instructions */
	bool of_chains;     /* without that, rank the leaves of the stacks that show callers */

	struct sampled_stacks stacks;
	hot_row_list rows;
	uint64_t rewound;      /* a number of samples */
	ranking_list rankings; /* of the rows */
};

/* After the query has run. It may be called again, with another grouping. */
int hot_report_rank(struct hot_report *report, struct pebt_error *err);

/* After that, finds the own lines of the rows that were ranked. False when memory runs out. */
bool hot_report_find_own_lines(struct hot_report *report);

void hot_report_free(struct hot_report *report);

#endif
