/* SPDX-License-Identifier: MIT */
#include "capture/step/ticker.h"

#include "base/hash.h"
#include "base/numbers.h"

enum {
	SHORTEST_POLL_NS = 500000,
	LONGEST_IDLE_POLL_NS = 20 * NS_PER_MS,
};

static uint64_t random_below(struct tick_rate *rate, uint64_t limit)
{
	rate->random = hash_word(rate->random + 1, 0);
	return (rate->random >> 11) % limit;
}

static uint64_t about(struct tick_rate *rate, uint64_t mean)
{
	return mean / 2 + random_below(rate, mean);
}

/* Starting at a random phase gives a thread that lives less than a period its fair chance. */
void ticker_start(struct ticker *ticker, struct tick_rate *rate, uint64_t now)
{
	*ticker = (struct ticker){ .due = random_below(rate, rate->period) };
	ticker->next_poll = now + ticker->due;
}

bool ticker_poll(struct ticker *ticker, struct tick_rate *rate, uint64_t cpu_time, uint64_t now)
{
	uint64_t remaining = ticker->due - min_u64(cpu_time, ticker->due);

	ticker->idle_delay = cpu_time == ticker->last_seen
				     ? min_u64(2 * ticker->idle_delay, LONGEST_IDLE_POLL_NS)
				     : 0;
	ticker->idle_delay = max_u64(ticker->idle_delay, SHORTEST_POLL_NS);
	ticker->last_seen = cpu_time;
	ticker->next_poll = now + max_u64(remaining, about(rate, ticker->idle_delay));
	return remaining <= rate->staleness;
}

uint64_t ticker_take(struct ticker *ticker, struct tick_rate *rate, uint64_t cpu_time)
{
	uint64_t ticks = 0;

	/* A thread that is seldom caught running may have passed several. */
	do {
		ticker->due += about(rate, rate->period);
		ticks++;
	} while (ticker->due + rate->period / 2 < cpu_time);
	ticker->last_seen = cpu_time;
	return ticks * rate->period;
}

void ticker_resume(struct ticker *ticker, uint64_t cpu_time, uint64_t now)
{
	ticker->due += cpu_time - min_u64(ticker->last_seen, cpu_time);
	ticker->last_seen = cpu_time;
	ticker->next_poll = now + (ticker->due - min_u64(cpu_time, ticker->due));
}
