/* SPDX-License-Identifier: MIT */
/*
 * Splits the tallies of sampled stacks by thread. As for --tid, a thread is known by its id alone.
 */
#include "program/stacks/sampled_stacks.h"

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

static bool take_stack(void *context, const struct pebt_sample *sample, uint32_t stack,
		       struct sample_tally tally)
{
	struct thread_stacks *threads = context;
	const struct thread_tally first = { .thread = thread_of(threads, sample), .stack = stack };
	const uint64_t key[] = { pack_pair(first.thread, stack) };
	uint32_t number =
		first.thread == KEY_NONE ? KEY_NONE : key_table_add(&threads->tally_keys, &key);

	if (number == KEY_NONE ||
	    (number == threads->tallies.count && !array_append(&threads->tallies, first)))
		return false;
	sample_tally_add(&threads->tallies.items[number].tally, tally);
	return true;
}

void thread_stacks_follow(struct thread_stacks *threads, struct sampled_stacks *stacks,
			  struct pebt_query *query)
{
	query_give_every_sample(query);
	stacks->follower = (struct stack_follower){ .take = take_stack, .context = threads };
}

void thread_stacks_free(struct thread_stacks *threads)
{
	array_free(&threads->threads);
	array_free(&threads->tallies);
	key_table_free(&threads->thread_keys);
	key_table_free(&threads->tally_keys);
	string_table_free(&threads->comms);
}
