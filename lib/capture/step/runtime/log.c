/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/log.h"

#include <time.h>

#include "capture/step/runtime/requests.h"

enum {
	FIRST_PERIOD = 1 << 11, /* short, so that a short program has samples too */
	LEAST_PERIOD = 1 << 9,
	MOST_PERIOD = 1 << 24,
	SAMPLES_TO_ADJUST = 32,
};

static void put_word(struct thread *thread, enum log_kind kind, uint64_t value)
{
	struct share *share = share_of(thread);
	unsigned head;

	if (!has_share(thread))
		return;
	head = atomic_load_explicit(&share->log_head, memory_order_relaxed);

	if (head - atomic_load(&share->log_tail) == LOG_WORDS && !ask(thread, REQUEST_DRAIN))
		return;
	share->log[head % LOG_WORDS] = (uint64_t)kind << LOG_KIND_SHIFT | value;
	atomic_store_explicit(&share->log_head, head + 1, memory_order_release);
}

void log_put(struct thread *thread, enum log_kind kind, uint32_t high, uint32_t low)
{
	put_word(thread, kind, (uint64_t)high << 32 | low);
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

/*
 * A stack's own branches do not advance the countdown, so they are subtracted from a
 * fixed period.
 */
static uint32_t next_countdown(struct sampler *sampler)
{
	if (settings()->period)
		return (uint32_t)settings()->period - (settings()->depth - 1);
	/* Jitter it: a constant period would fall in step with some loop. */
	return (uint32_t)sampler->period / 2 + random_below(sampler, sampler->period);
}

static void stop_at_every_branch(struct thread *thread)
{
	for (size_t cell = 0; cell < CELL_COUNT; cell++)
		thread->cells[cell] = 1;
}

void log_begin_thread(struct thread *thread)
{
	struct sampler *sampler = &thread->sampler;

	log_put(thread, LOG_THREAD, (uint32_t)thread->pid, (uint32_t)thread->tid);
	stop_at_every_branch(thread);
	if (settings()->mode != ENGINE_SAMPLE)
		return;
	*sampler = (struct sampler){ .period = FIRST_PERIOD,
				     .random = now(CLOCK_MONOTONIC) | 1,
				     .cpu_time = now(CLOCK_THREAD_CPUTIME_ID) };
	/* Start each cell at a random phase, so that early branches can be sampled too. */
	for (size_t cell = 0; cell < CELL_COUNT; cell++) {
		sampler->armed[cell] = next_countdown(sampler);
		thread->cells[cell] = 1 + random_below(sampler, sampler->armed[cell]);
	}
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
	return value < least ? least : value > most ? most : value;
}

static void adjust_period(struct sampler *sampler)
{
	uint64_t cpu_time = now(CLOCK_THREAD_CPUTIME_ID);
	uint64_t fitting = sampler->branches * (NS_PER_SECOND / settings()->frequency) /
			   (cpu_time - sampler->cpu_time + 1);

	sampler->period = clamp(fitting, LEAST_PERIOD, MOST_PERIOD);
	sampler->cpu_time = cpu_time;
	sampler->samples = sampler->branches = 0;
}

static void begin_stack(struct thread *thread, uint32_t cell)
{
	struct sampler *sampler = &thread->sampler;

	sampler->left = settings()->depth;
	sampler->weight = sampler->armed[cell] + settings()->depth - 1;
	thread->cells[cell] = sampler->armed[cell] = next_countdown(sampler);
	__builtin_memcpy(sampler->paused, thread->cells, sizeof(thread->cells));
	stop_at_every_branch(thread);
}

static void end_stack(struct thread *thread)
{
	struct sampler *sampler = &thread->sampler;

	put_word(thread, LOG_TIME, now(CLOCK_MONOTONIC));
	put_word(thread, LOG_SAMPLE, sampler->weight);
	__builtin_memcpy(thread->cells, sampler->paused, sizeof(thread->cells));
	sampler->left = 0;
	sampler->branches += sampler->weight;
	if (!settings()->period && ++sampler->samples == SAMPLES_TO_ADJUST)
		adjust_period(sampler);
}

void log_branch(struct thread *thread, uint32_t cell, uint32_t point, uint32_t fragment)
{
	bool is_sampling = settings()->mode == ENGINE_SAMPLE;

	if (is_sampling && !thread->sampler.left)
		begin_stack(thread, cell);
	log_put(thread, LOG_BRANCH, point, fragment);
	thread->cells[cell] = 1;
	if (is_sampling && !--thread->sampler.left)
		end_stack(thread);
}

void log_break(struct thread *thread, uint32_t point, uint32_t fragment)
{
	if (thread->sampler.left)
		end_stack(thread);
	if (settings()->mode == ENGINE_ORDER && !thread->is_unrecorded && (point || fragment))
		log_put(thread, LOG_BRANCH, point, fragment);
}
