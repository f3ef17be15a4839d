/* SPDX-License-Identifier: MIT */
/* What a follower knows of its thread. */
#ifndef CAPTURE_STEP_FOLLOWER_STATE_H
#define CAPTURE_STEP_FOLLOWER_STATE_H

#include "capture/step/channel/outbox.h"
#include "capture/step/follower/meter.h"

/* What the followers of a family have in common. */
struct following {
	const struct settings *settings;
	const struct model_sizes *model; /* NULL without --model */
	struct code_records *records;
	struct regions *regions;
	const struct outbox *outbox;
	bool has_regions, keeps_callers;
};

/* Either fragment may be 0, for the kernel. */
struct taken_branch {
	uint32_t from, exit, to;
	uint32_t prediction; /* its flags */
};

struct follower {
	const struct following *following;
	struct outbox outbox;
	struct named_thread thread;
	struct callers callers;
	struct meter meter;

	uint32_t fragment;  /* that the thread is in, or 0 */
	bool is_in_syscall; /* it has reached the one that the fragment ends with */
	uint32_t stop_site; /* where it was last stopped */
	uint32_t esp;       /* that the last entry which was not a fragment gave */

	ARRAY(struct tally *) tallies; /* by region */
	struct tally *tally;
	size_t block_size;
	const char *inlined_region; /* that the recorder has been told of */

	ARRAY(struct taken_branch) branches; /* that have not been sent */
	bool is_in_sample;
	uint64_t time, period;
	uint64_t entry_count, period_sum; /* so far */
};

static inline enum engine_mode follower_mode(const struct follower *follower)
{
	return follower->following->settings->mode;
}

/* Notes that memory has run out. */
static inline void follower_fail(struct follower *follower)
{
	follower->callers.contexts.failed = true;
}

/* About how many entries the thread has made, of which samples show only some. */
static inline uint64_t follower_progress(const struct follower *follower)
{
	return max_u64(follower->entry_count, follower->period_sum);
}

#endif
