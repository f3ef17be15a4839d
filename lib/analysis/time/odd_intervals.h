/* SPDX-License-Identifier: MIT */
/* The intervals in which a thread did what it and its namesakes seldom do. */
#ifndef ANALYSIS_TIME_ODD_INTERVALS_H
#define ANALYSIS_TIME_ODD_INTERVALS_H

#include "analysis/time/activity.h"

struct odd_interval {
	const struct active_thread *thread;
	struct index_range stints;
	uint64_t start, end;
	enum thread_state state;
	/* The thread dropped its usual work for this. Else it is a phase, a burst of work, or a
	 * lull. */
	bool is_stall;

	/* Its most typical stack, and the frame of that which is to blame; or KEY_NONE. */
	uint32_t stack, culprit;
	uint64_t samples;
	double culprit_share; /* of those */
};

/* Stalls come first, and then the longest. */
typedef ARRAY(struct odd_interval) odd_interval_list;

/* What --time takes for it, such as "1.250-1.329s". A wait's last sample lies at its very end. */
void put_interval_selection(struct buffer *out, const struct odd_interval *interval);

/* These escape nothing. The second gives "f < g < main", with at most so many names. */
void put_function_of_frame(struct buffer *out, const struct activity *activity, uint32_t frame);
void put_callers(struct buffer *out, const struct activity *activity, uint32_t frame, size_t most);

/* The activity must be finished. False when memory runs out. */
bool odd_intervals_find(const struct activity *activity, odd_interval_list *intervals);

#endif
