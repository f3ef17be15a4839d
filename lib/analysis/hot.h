/* SPDX-License-Identifier: MIT */
/* Where the samples fell: by function, line, instruction or object, weighted by period. */
#ifndef ANALYSIS_HOT_H
#define ANALYSIS_HOT_H

#include "analysis/call_tree.h"
#include "analysis/ranking.h"
#include "analysis/readings.h"
#include "analysis/sampled_ips.h"

struct hot_tally {
	uint64_t samples, events;
	uint64_t inexact; /* samples whose IP may have skidded past the instruction */
};

/* Set all above `by_ip` and the symbolizer of `ips`, and zero the rest. */
struct hot_report {
	enum code_grouping grouping;
	bool by_samples; /* the order, which is else by events */
	size_t top;      /* 0 for all */
	struct sampled_ips ips;
	struct call_tree *calls; /* NULL unless stacks are wanted */

	ARRAY(struct hot_tally) by_ip, by_group, by_stack;
	struct readings readings;
	uint64_t without_ip, without_period, rewound; /* samples */
	ranking_list rankings;                        /* of the groups of `ips` */
};

/* Reads all of `inputs`. They must outlive the report. */
int hot_report_make(struct hot_report *report, struct inputs *inputs, struct pebt_error *err);

void hot_report_free(struct hot_report *report);

#endif
