/* SPDX-License-Identifier: MIT */
/*
 * An episode is a stretch of execution with a value, such as a call with its cycles. A stack shows
 * short ones more often than long ones, and cuts the rest off. The Kaplan-Meier estimator, over
 * their lengths in entries, corrects for that.
 */
#ifndef ANALYSIS_FLOW_EPISODES_H
#define ANALYSIS_FLOW_EPISODES_H

#include "base/key_table.h"
#include "base/sort.h"
#include "program/blocks/block_counts.h"

/* The value of an episode whose end was not seen. */
#define EPISODE_CUT UINT64_MAX

/* Zeroed, it is empty. */
struct episodes {
	struct key_table keys;
	ARRAY(struct flow_count) counts;
	sort_list order; /* by group, and then by length */
};

struct episode_value {
	uint64_t value, count;
	double share; /* by weight, of all the group's episodes, those that were cut off too */
};

/* Zero it once; it may then be filled many times. */
struct distribution {
	ARRAY(struct episode_value) values; /* ascending */
	uint64_t begun, whole; /* the episodes whose start was seen, and whose end was too */
	double covered;        /* the sum of the shares. The rest are too long for a stack */
};

/* These give false when memory runs out. */

/* `length` is the number of entries that were seen after its start. */
bool episodes_add(struct episodes *episodes, uint32_t group, uint32_t length, uint64_t value,
		  struct flow_count times);

/* Unless `values` is NULL, each value is replaced by its item there. */
bool episodes_add_all(struct episodes *episodes, const struct episodes *more,
		      const u32_array *values);
/* Call after the last is added. */
bool episodes_finish(struct episodes *episodes);

bool episodes_distribution(const struct episodes *episodes, uint32_t group,
			   struct distribution *distribution);

/* These are of the covered episodes, of which there must be some. */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned percent);
double distribution_mean(const struct distribution *distribution);

void episodes_free(struct episodes *episodes);

#endif
