/* SPDX-License-Identifier: MIT */
/* Where the samples fell: by function, line, instruction or object, weighted by period. */
#ifndef ANALYSIS_SAMPLES_HOT_H
#define ANALYSIS_SAMPLES_HOT_H

#include "analysis/ranking.h"
#include "analysis/samples/call_tree.h"
#include "analysis/samples/readings.h"
#include "analysis/samples/sampled_ips.h"

struct hot_tally {
	uint64_t samples, events;
	uint64_t inexact; /* samples whose IP may have skidded past the instruction */
};

enum hot_order {
	HOT_ORDER_EVENTS,
	HOT_ORDER_SAMPLES,
};

/* Set all above `ips`, and zero the rest. */
struct hot_report {
	enum code_grouping grouping;
	enum hot_order order;
	size_t top;              /* 0 for all */
	struct call_tree *calls; /* NULL unless stacks are wanted */

	struct sampled_ips ips;
	ARRAY(struct hot_tally) by_ip, by_group, by_stack;
	struct readings readings;
	uint64_t without_ip, without_period, rewound; /* numbers of samples */
	ranking_list rankings;                        /* of the groups of `ips` */
};

/* Adds the report to the query as an analysis. The report must not move afterwards. */
int hot_report_join(struct hot_report *report, struct pebt_query *query, struct pebt_error *err);

/* After the query has run. It may be called again, with another grouping. */
int hot_report_rank(struct hot_report *report, struct pebt_error *err);

void hot_report_free(struct hot_report *report);

#endif
