/* SPDX-License-Identifier: MIT */
/*
 * Follows one thread's trail. It counts the edges, keeps track of callers and regions, and sends
 * the recorder stacks or branches as they come, and counts at the end.
 */
#ifndef CAPTURE_STEP_FOLLOWER_FOLLOWER_H
#define CAPTURE_STEP_FOLLOWER_FOLLOWER_H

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

/* NULL when memory runs out. */
struct follower *follower_create(const struct following *following,
				 struct suspended_shadows *suspended, struct base base);

/*
 * Returns how many entries it took. It stops before a change of stack whose turn has not come, so
 * the thread that this entry names must be followed first.
 */
size_t follower_take(struct follower *follower, const struct trail_entry *entries, size_t count);

/* Sends what can be sent while the thread goes on. */
void follower_flush(struct follower *follower);

/* Moves the thread into a region, or with 0 out of it, wherever it is. */
void follower_set_region(struct follower *follower, uint32_t region);

uint64_t follower_instructions(const struct follower *follower, uint32_t region);

/* Sends the counts so far, or drops them, and starts again from none. */
void follower_take_counts(struct follower *follower, bool sends);

/* Sends all that is left, and frees it. False if memory has run out, and some counts are wrong. */
bool follower_finish(struct follower *follower);

#endif
