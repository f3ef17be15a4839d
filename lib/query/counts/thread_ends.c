/* SPDX-License-Identifier: MIT */
#include "query/counts/thread_ends.h"

uint32_t thread_ends_find(struct thread_ends *ends, uint32_t recording, uint32_t event,
			  uint32_t tid)
{
	const uint64_t key[] = { pack_pair(recording, event), tid };
	uint32_t number = key_table_add(&ends->threads, &key);

	return number != KEY_NONE && array_extend(&ends->ends, number + 1) ? number : KEY_NONE;
}

void thread_ends_break(struct thread_ends *ends)
{
	key_table_clear(&ends->threads);
	ends->ends.count = 0;
}

bool thread_ends_mind_gaps(struct thread_ends *ends, const struct batch *batch, size_t sample,
			   size_t *row)
{
	for (; *row < batch->summary.sideband && batch_sideband_position(batch, *row) <= sample;
	     ++*row) {
		struct pebt_sideband record = batch_sideband(batch, *row);
		uint32_t thread;

		if (record.type == PEBT_LOST || record.type == PEBT_LOST_SAMPLES ||
		    record.type == PEBT_THROTTLE)
			thread_ends_break(ends);
		if (record.type != PEBT_GAP)
			continue;
		thread = thread_ends_find(ends, batch->recording, record.event,
					  (uint32_t)record.tid);
		if (thread == KEY_NONE)
			return false;
		ends->ends.items[thread] = 0;
	}
	return true;
}

void thread_ends_free(struct thread_ends *ends)
{
	key_table_free(&ends->threads);
	array_free(&ends->ends);
}
