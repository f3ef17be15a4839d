/* SPDX-License-Identifier: MIT */
#include "program/stacks/thread_stacks.h"

static uint32_t thread_of(struct thread_stacks *threads, const struct pebt_sample *sample)
{
	const struct sampled_thread first = { .tid = sample->has & PEBT_HAS_THREAD ? sample->tid
										   : -1 };
	const uint64_t key[] = { (uint32_t)first.tid };
	uint32_t number = key_table_add(&threads->thread_keys, &key);
	struct sampled_thread *thread;

	if (number == KEY_NONE ||
	    (number == threads->threads.count && !array_append(&threads->threads, first)))
		return KEY_NONE;
	thread = &threads->threads.items[number];
	return string_table_keep(&threads->comms, &thread->comm, sample->comm) ? number : KEY_NONE;
}

uint32_t thread_stacks_add(struct thread_stacks *threads, const struct pebt_sample *sample,
			   uint32_t stack, struct sample_tally tally)
{
	uint32_t region = threads->splits_regions ? (uint32_t)sample->region : 0;
	const struct thread_tally first = { .thread = thread_of(threads, sample),
					    .stack = stack,
					    .recording = region ? sample->recording : 0,
					    .region = region };
	const uint64_t key[] = { pack_pair(first.thread, stack),
				 pack_pair(first.recording, region) };
	uint32_t number =
		first.thread == KEY_NONE ? KEY_NONE : key_table_add(&threads->tally_keys, &key);

	if (number == KEY_NONE ||
	    (number == threads->tallies.count && !array_append(&threads->tallies, first)))
		return KEY_NONE;
	sample_tally_add(&threads->tallies.items[number].tally, tally);
	return number;
}

void thread_stacks_free(struct thread_stacks *threads)
{
	array_free(&threads->threads);
	array_free(&threads->tallies);
	key_table_free(&threads->thread_keys);
	key_table_free(&threads->tally_keys);
	string_table_free(&threads->comms);
}
