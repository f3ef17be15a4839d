/* SPDX-License-Identifier: MIT */
/*
 * Splits the tallies of sampled stacks by thread. As for --tid, a thread is known by its id alone.
 */
#ifndef PROGRAM_STACKS_THREAD_STACKS_H
#define PROGRAM_STACKS_THREAD_STACKS_H

#include "base/string_table.h"
#include "program/stacks/sampled_stacks.h"

struct sampled_thread {
	int32_t tid;      /* negative if the samples do not say */
	const char *comm; /* at its last sample; may be NULL */
};

struct thread_tally {
	uint32_t thread, stack;
	struct sample_tally tally;
};

/* Zeroed, it is empty. */
struct thread_stacks {
	ARRAY(struct sampled_thread) threads;
	ARRAY(struct thread_tally) tallies;
	struct key_table thread_keys, tally_keys;
	struct string_table comms;
};

/* Call before the query runs. It must not move afterwards. */
void thread_stacks_follow(struct thread_stacks *threads, struct sampled_stacks *stacks,
			  struct pebt_query *query);

void thread_stacks_free(struct thread_stacks *threads);

#endif
