/* SPDX-License-Identifier: MIT */
/* Where the samples fell: by function, line, instruction or object, weighted by period. */
#ifndef ANALYSIS_SAMPLES_HOT_H
#define ANALYSIS_SAMPLES_HOT_H

#include "analysis/ranking.h"
#include "program/stacks/sampled_stacks.h"

struct hot_row {
	uint32_t group; /* of sampled IPs */
	struct sample_tally tally;
	uint64_t inexact; /* samples whose IP may have skidded past the instruction */

	/* Only among rows with children. */
	uint64_t total_events;   /* its own, and those of all that it calls or inlines */
	const char *inlined;     /* if it stands for a function that was inlined into the group's */
	struct source_line line; /* if it stands for a line */

	/* Only among the others: the user's line that led to most of its events, and how many. */
	bool wants_own_line;
	struct source_line own_line;
	uint64_t own_events;
};

typedef ARRAY(struct hot_row) hot_row_list;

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
