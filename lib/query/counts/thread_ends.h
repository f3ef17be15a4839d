/* SPDX-License-Identifier: MIT */
/* Remembers where each thread of a branch-by-branch trace has got to, as long as nothing is
 * missing. */
#ifndef QUERY_COUNTS_THREAD_ENDS_H
#define QUERY_COUNTS_THREAD_ENDS_H

#include "base/key_table.h"
#include "format/read/batch_view.h"

/* Zeroed, it knows nothing. */
struct thread_ends {
	struct key_table threads;
	u32_array ends; /* by thread: whatever the user keeps, or 0 if branches may be missing since
			 */
};

/* Gives a thread's number in `ends`, or KEY_NONE when memory runs out. */
uint32_t thread_ends_find(struct thread_ends *ends, uint32_t recording, uint32_t event,
			  uint32_t tid);

/* Says that branches of any thread may be missing here. */
void thread_ends_break(struct thread_ends *ends);

/*
 * Heeds the gaps and losses in a batch's side-band, from `*row` up to a sample. False when memory
 * runs out.
 */
bool thread_ends_mind_gaps(struct thread_ends *ends, const struct batch *batch, size_t sample,
			   size_t *row);

void thread_ends_free(struct thread_ends *ends);

#endif
