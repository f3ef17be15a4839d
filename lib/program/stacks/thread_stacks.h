/* SPDX-License-Identifier: MIT */
/* Splits the tallies of sampled stacks by thread. As for --tid, a thread is known by its id alone.
 */
#ifndef PROGRAM_STACKS_THREAD_STACKS_H
#define PROGRAM_STACKS_THREAD_STACKS_H

#include "program/stacks/sampled_stacks.h"

struct sampled_thread {
	int32_t tid;      /* negative if the samples do not say */
	const char *comm; /* at its last sample; may be NULL */
};

struct thread_tally {
	uint32_t thread, stack;
	uint32_t recording, region; /* both are 0 outside all regions */
	struct sample_tally tally;
};

/* Zeroed, it is empty. */
struct thread_stacks {
	bool splits_regions; /* optional */
	ARRAY(struct sampled_thread) threads;
	ARRAY(struct thread_tally) tallies;
	struct key_table thread_keys, tally_keys;
	struct string_table comms;
};

/* For a stack_follower. Gives the number of the tally, or KEY_NONE without memory. */
uint32_t thread_stacks_add(struct thread_stacks *threads, const struct pebt_sample *sample,
			   uint32_t stack, struct sample_tally tally);

void thread_stacks_free(struct thread_stacks *threads);

#endif
