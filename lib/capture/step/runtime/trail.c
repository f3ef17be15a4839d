/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/trail.h"

#include <time.h>

#include "capture/step/runtime/accesses.h"
#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"

enum {
	DRAINS_TO_GROW = 3,
	GOROUTINE_SIZE = 256, /* at least */

	FIRST_PERIOD = 1 << 11, /* short, so that a short program has samples too */
	LEAST_PERIOD = 1 << 9,
	MOST_PERIOD = 1 << 24,
	/*
	 * The supervisor makes routes from what follows each sample, and a stack alone is too
	 * little.
	 */
	SURVEY_SHARE = 1 << 8,
	MOST_SURVEYED = 1 << 10,
	SAMPLES_TO_ADJUST = 32,
	MOST_GROWTH = 4, /* so a program has some samples, however fast its first part runs */
};

/* The supervisor may have read on past the head, in the trail itself. */
static int32_t backlog_of(struct share *share)
{
	return (int32_t)((atomic_load(&share->head) & ~(unsigned)HEAD_FLAGS) -
			 atomic_load(&share->tail));
}

static bool make_room(struct thread *thread, uint32_t size)
{
	struct mailbox *mailbox = mailbox_of(thread);

	if (backlog_of(share_of(thread)) <= (int32_t)(thread->ring_size - size))
		return true;
	if (++thread->drain_count == DRAINS_TO_GROW && memory_reserve_ring(thread, LARGE_RING))
		thread->ring_size = LARGE_RING;
	mailbox->size = thread->ring_size;
	return ask(thread, REQUEST_DRAIN);
}

/* Gives the head that would follow them, or the present one if they are not wanted any more. */
static uint32_t copy_to_ring(struct thread *thread, const struct trail_entry *entries,
			     uint32_t count)
{
	struct share *share = share_of(thread);
	uint32_t size = count * (uint32_t)sizeof(*entries),
		 head = atomic_load(&share->head) & ~(unsigned)HEAD_FLAGS, start, first_part;

	if (!size || !make_room(thread, size))
		return head;
	start = head % thread->ring_size;
	first_part = (uint32_t)min_u64(size, thread->ring_size - start);
	__builtin_memcpy(share->ring + start, entries, first_part);
	__builtin_memcpy(share->ring, (const char *)entries + first_part, size - first_part);
	return head + size;
}

static void publish(struct thread *thread, const struct trail_entry *entries, uint32_t count,
		    uint32_t flag)
{
	atomic_store(&share_of(thread)->head, copy_to_ring(thread, entries, count) | flag);
}

static uint64_t now(clockid_t clock)
{
	struct timespec time = { 0 };

	system_call(clock_gettime, (uint64_t)clock, address_of(&time));
	return ns_of(time);
}

/* Marsaglia's xorshift. */
static uint32_t random_below(struct sampler *sampler, uint64_t limit)
{
	sampler->random ^= sampler->random << 13;
	sampler->random ^= sampler->random >> 7;
	sampler->random ^= sampler->random << 17;
	return (uint32_t)(sampler->random % limit);
}

/* Some entries are no taken branches, so a stack needs more than its depth. */
static uint32_t window_size(void)
{
	return 2 * settings()->depth + 2;
}

/* Each period has its sample at a random place. A fixed one would fall in step with some loop. */
static void begin_period(struct sampler *sampler)
{
	uint32_t period = (uint32_t)(settings()->period ? settings()->period : sampler->period);
	uint32_t place = random_below(sampler, period - min_u64(period, window_size()) + 1);

	sampler->weight = period;
	sampler->until_due = sampler->after_due + place;
	sampler->after_due = period - place;
}

static void adjust_period(struct sampler *sampler)
{
	uint64_t cpu_time = now(CLOCK_THREAD_CPUTIME_ID);
	uint64_t fitting = sampler->entries * (NS_PER_SECOND / settings()->frequency) /
			   (cpu_time - sampler->cpu_time + 1);

	sampler->period = min_u64(max_u64(fitting, LEAST_PERIOD),
				  min_u64(MOST_GROWTH * sampler->period, MOST_PERIOD));
	sampler->cpu_time = cpu_time;
	sampler->samples = sampler->entries = 0;
}

static struct trail_entry entry_of(enum trail_kind kind, uint32_t value, uint32_t detail)
{
	return (struct trail_entry){ .what = (uint32_t)kind << TRAIL_KIND_SHIFT | value,
				     .detail = detail };
}

static bool needs_whole_trail(void)
{
	return settings()->follows_calls || settings()->cache_sets;
}

static void begin_sample(struct thread *thread)
{
	struct sampler *sampler = &thread->sampler;
	uint64_t time = now(CLOCK_MONOTONIC);
	const struct trail_entry entries[] = {
		entry_of(TRAIL_TIME, (uint32_t)(time >> 32), (uint32_t)time),
		entry_of(TRAIL_SAMPLE, !needs_whole_trail() && !sampler->to_keep,
			 (uint32_t)sampler->weight),
	};

	publish(thread, entries, 2, 0);
	sampler->to_keep = (uint32_t)max_u64(
		window_size(), min_u64(sampler->weight / SURVEY_SHARE, MOST_SURVEYED));
	sampler->entries += sampler->weight;
	if (!settings()->period && ++sampler->samples == SAMPLES_TO_ADJUST)
		adjust_period(sampler);
	begin_period(sampler);
}

/* Gives how many of the entries it takes to pass `*steps` of them. Those of probes do not count. */
static uint32_t pass_steps(const struct trail_entry *entries, uint32_t count, uint32_t *steps)
{
	uint32_t part = 0, passed = 0;

	if (!settings()->cache_sets)
		return *steps = (uint32_t)min_u64(count, *steps);
	for (; part < count && passed < *steps; part++)
		passed += entries[part].what >> TRAIL_KIND_SHIFT < TRAIL_RESULT;
	*steps = passed;
	return part;
}

static void publish_samples(struct thread *thread, const struct trail_entry *entries,
			    uint32_t count)
{
	struct sampler *sampler = &thread->sampler;

	for (uint32_t part; count; entries += part, count -= part) {
		uint32_t steps, kept;

		if (!sampler->until_due)
			begin_sample(thread);
		steps = sampler->until_due;
		part = pass_steps(entries, count, &steps);
		kept = (uint32_t)min_u64(steps, sampler->to_keep);
		publish(thread, entries, needs_whole_trail() ? part : kept, 0);
		sampler->to_keep -= kept;
		sampler->until_due -= steps;
	}
}

/* Its frame is large, so it is kept out of the usual flush. */
static __attribute__((noinline)) void publish_with_accesses(struct thread *thread, uint32_t count)
{
	struct share *share = share_of(thread);
	struct trail_entry joined[ACCESS_REGISTERS];
	uint32_t kept = accesses_filter(share->trail, count, settings()->cache_sets, joined);
	unsigned unpeeked = atomic_load(&share->head) & ~(unsigned)HEAD_FLAGS;

	if (settings()->mode == ENGINE_SAMPLE) {
		publish_samples(thread, joined, kept);
	} else if (!atomic_compare_exchange_strong(&share->head, &unpeeked,
						   copy_to_ring(thread, joined, kept) |
							   IS_CLEARING)) {
		for (uint32_t i = 0; i < count; i++)
			joined[i] = entry_joined(&share->trail[i]);
		publish(thread, joined, count, IS_CLEARING);
	}
}

/* A sample gets the time of its flush, so that comes as soon as its stack is whole. */
static void set_limit(struct thread *thread)
{
	const struct sampler *sampler = &thread->sampler;
	uint64_t limit = settings()->mode != ENGINE_SAMPLE ? TRAIL_LIMIT
			 : sampler->to_keep                ? sampler->to_keep
							   : sampler->until_due + window_size();

	thread->trail_limit =
		thread->trail +
		min_u64(limit, settings()->cache_sets ? ACCESS_TRAIL_LIMIT : TRAIL_LIMIT);
}

static void clear(struct thread *thread, size_t count)
{
	struct share *share = share_of(thread);

	__builtin_memset(share->trail, 0, count * sizeof(*share->trail));
	atomic_fetch_and(&share->head, ~(unsigned)IS_CLEARING);
	thread->trail = share->trail;
	set_limit(thread);
}

void trail_flush(struct thread *thread)
{
	struct share *share = share_of(thread);
	uint32_t count = (uint32_t)(thread->trail - share->trail), detail;

	if (!has_share(thread))
		return;
	detail = thread->trail->detail;
	if (settings()->cache_sets)
		publish_with_accesses(thread, count);
	else if (settings()->mode == ENGINE_SAMPLE)
		publish_samples(thread, share->trail, count);
	else
		publish(thread, share->trail, count, IS_CLEARING);
	clear(thread, count + 1);
	thread->trail->detail = detail;
	if (backlog_of(share) > LARGE_RING / 4)
		call_to_trails();
}

bool trail_is_full(struct thread *thread)
{
	while (has_share(thread) && thread->trail->what)
		thread->trail++;
	return thread->trail >= thread->trail_limit;
}

void trail_begin(struct thread *thread)
{
	struct share *share = share_of(thread);
	struct sampler *sampler = &thread->sampler;

	if (!has_share(thread))
		return;
	if (settings()->mode == ENGINE_SAMPLE) {
		*sampler = (struct sampler){ .period = FIRST_PERIOD,
					     .random = now(CLOCK_MONOTONIC) | 1,
					     .cpu_time = now(CLOCK_THREAD_CPUTIME_ID) };
		begin_period(sampler);
	}
	thread->drain_count = thread->ring_size == LARGE_RING ? DRAINS_TO_GROW : 0;
	clear(thread, 0);
	share->pid = thread->pid;
	__atomic_store_n(&share->tid, thread->tid, __ATOMIC_RELEASE);
}

/* The supervisor may be reading, and takes an entry for whole once it has its `what`. */
void trail_put(struct thread *thread, enum trail_kind kind, uint32_t value, uint32_t detail)
{
	struct trail_entry *entry = thread->trail;

	if (!has_share(thread))
		return;
	/* Only a change of stack leaves the thread on its way to the same next fragment. */
	if (kind >= TRAIL_TURN)
		entry[1].detail = entry->detail;
	entry->detail = detail;
	__atomic_store_n(&entry->what, entry_of(kind, value, 0).what, __ATOMIC_RELEASE);
	thread->trail++;
}

void trail_stop_at_entry(struct thread *thread, uint32_t fragment)
{
	trail_put(thread, TRAIL_FRAGMENT, fragment, thread->trail->detail);
	trail_put(thread, TRAIL_STOP, 0, fragment);
}

/* Another thread may take up the stack that is left, so the supervisor must see both in turn. */
void trail_put_switch(struct thread *thread)
{
	struct process *process = this_process();

	trail_put(thread, TRAIL_TURN, process->last_switcher, process->switch_count++);
	trail_put(thread, TRAIL_OLD_STACK, 0, (uint32_t)thread->old_rsp);
	trail_put(thread, TRAIL_NEW_STACK,
		  thread->registers[R14] / GOROUTINE_SIZE & TRAIL_VALUE_MASK,
		  (uint32_t)thread->registers[RSP]);
	process->last_switcher = thread->share;
	if (process->threads->next)
		trail_flush(thread);
}
