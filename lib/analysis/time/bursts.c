/* SPDX-License-Identifier: MIT */
#include "analysis/time/bursts.h"

enum {
	/* What the samples of a burst must count for. By chance they almost never do. */
	LEAST_EVIDENCE = 15,
	/* With more of them in a row, a burst is over. */
	USUAL_SAMPLES_WITHIN = 5,
};

/* So many sightings of a function, in so much less time than usual, and in so many of the samples.
 */
static const struct {
	unsigned sightings, times_usual, one_in;
	uint8_t oddity;
} crowds[] = {
	/* Either comes by chance about once in a hundred. */
	{ .sightings = 3, .times_usual = 13, .one_in = 16, .oddity = 1 },
	{ .sightings = KEPT_SIGHTINGS, .times_usual = 3, .one_in = 16, .oddity = 1 },
	/* This is evidence enough, which matters at a low rate. */
	{ .sightings = 5, .times_usual = 30, .one_in = 2, .oddity = LEAST_EVIDENCE / 5 },
};

static bool is_sample(const struct stint *stint)
{
	return stint->state == STATE_RUNNING && stint->stack != KEY_NONE;
}

/* The next sums of short waits tell what the gaps before them were. */
static uint64_t own_time_in_gap(const struct waited *waits, uint64_t gap)
{
	return waits->blocked
		       ? (uint64_t)((double)min_u64(gap, UINT32_MAX) * (double)waits->blocked /
				    ((double)waits->blocked + (double)waits->preempted))
		       : 0;
}

/* A thread's clock stands still while others have its CPU, so that a busy machine changes nothing.
 */
static bool set_clocks(struct burst_search *search, const struct active_thread *thread)
{
	const struct stint *stints = thread->stints.items;
	struct waited coming = { 0 };
	uint64_t coming_end = 0, *clocks;

	if (!array_resize(&search->clocks, thread->stints.count))
		return false;
	clocks = search->clocks.items;
	for (size_t i = thread->stints.count; i-- > 0;) {
		uint64_t took = i ? stints[i].end - stints[i - 1].end : 0,
			 own = min_u64(stints[i].ns, took);

		if (stint_is_short_wait(&stints[i])) {
			if (coming_end != stints[i].end)
				coming = (struct waited){ 0 };
			coming_end = stints[i].end;
			add_waited(&coming, &stints[i]);
			own = 0;
		}
		clocks[i] = !thread->has_waits
				    ? took
				    : own_time_in_gap(&coming, took - own) +
					      (stints[i].state <= STATE_BLOCKED ? own : 0);
	}
	for (size_t i = 1; i < thread->stints.count; i++)
		clocks[i] += clocks[i - 1];
	return array_reset(&search->oddities, thread->stints.count);
}

static void sight(struct burst_search *search, const struct active_thread *thread, uint32_t stint,
		  uint32_t function, double usual_share)
{
	struct sightings *seen = &search->sightings.items[function];

	if (seen->thread != thread)
		*seen = (struct sightings){ .thread = thread };
	seen->stints[seen->count++ % KEPT_SIGHTINGS] = stint;
	for (size_t i = 0; i < COUNT_OF(crowds); i++) {
		size_t first = seen->count - min_u64(seen->count, crowds[i].sightings);
		uint64_t took = search->clocks.items[stint] -
				search->clocks.items[seen->stints[first % KEPT_SIGHTINGS]];
		double share = (double)thread->stints.items[stint].ns * (crowds[i].sightings - 1) /
			       (double)max_u64(took, 1);

		share = share < 1 ? share : 1;
		if (seen->count < crowds[i].sightings ||
		    share < crowds[i].times_usual * usual_share || share * crowds[i].one_in < 1)
			continue;
		for (; first < seen->count; first++) {
			uint8_t *oddity =
				&search->oddities.items[seen->stints[first % KEPT_SIGHTINGS]];

			*oddity = (uint8_t)max_u64(*oddity, crowds[i].oddity);
		}
	}
}

static void mark_odd_samples(struct burst_search *search, const struct active_thread *thread,
			     uint64_t all_ns)
{
	for (uint32_t i = 0; i < thread->stints.count; i++) {
		if (!is_sample(&thread->stints.items[i]))
			continue;
		weights_of_frames(search->activity, thread->stints.items[i].stack,
				  &search->in_stack);
		array_each (function, &search->in_stack.used)
			sight(search, thread, i, *function,
			      (double)weight_of(&search->usual, *function) / (double)all_ns);
	}
}

/* A run of stints, with how far the time of its odd samples leads the rest. */
struct lead {
	size_t first, best_end;
	int64_t ns, best_ns;
};

static bool end_lead(struct burst_search *search, const struct active_thread *thread,
		     struct lead *lead)
{
	const struct burst burst = { .thread = thread,
				     .stints = { .first = lead->first, .end = lead->best_end } };
	uint64_t best = (uint64_t)lead->best_ns, evidence;

	*lead = (struct lead){ 0 };
	if (best < SHORTEST_ODD_INTERVAL_NS)
		return true;
	evidence = best / thread->stints.items[burst.stints.first].ns;
	for (size_t i = burst.stints.first; i < burst.stints.end; i++)
		evidence += search->oddities.items[i] ? search->oddities.items[i] - 1U : 0;
	return evidence < LEAST_EVIDENCE || array_append(&search->found, burst);
}

static bool find_in_thread(struct burst_search *search, const struct active_thread *thread)
{
	struct lead lead = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < thread->stints.count; i++) {
		uint64_t odd_ns = search->oddities.items[i]
					  ? min_u64(thread->stints.items[i].ns, UINT32_MAX)
					  : 0;
		uint64_t took = i ? search->clocks.items[i] - search->clocks.items[i - 1] : 0;

		lead.ns -= (int64_t)min_u64(took - min_u64(took, odd_ns), UINT32_MAX);
		if (lead.best_ns &&
		    (lead.ns <= 0 ||
		     (uint64_t)(lead.best_ns - lead.ns) >
			     max_u64(SHORTEST_ODD_INTERVAL_NS,
				     USUAL_SAMPLES_WITHIN * thread->stints.items[lead.first].ns)))
			ok = end_lead(search, thread, &lead);
		if (!lead.best_ns)
			lead = (struct lead){ .first = i };
		lead.ns += (int64_t)odd_ns;
		if (lead.ns > lead.best_ns) {
			lead.best_ns = lead.ns;
			lead.best_end = i + 1;
		}
	}
	return ok && end_lead(search, thread, &lead);
}

bool bursts_find(struct burst_search *search, const struct peers *peers)
{
	bool ok = array_extend(&search->sightings, search->activity->stacks.ips.groups.count);
	uint64_t all_ns = 1;

	search->found.count = 0;
	weights_clear(&search->usual);
	for (const struct active_thread *thread = peers->threads;
	     thread < peers->threads + peers->count; thread++) {
		all_ns += thread->has_waits ? 0 : thread_end(thread) - thread->start;
		array_each (stint, &thread->stints) {
			if (thread->has_waits && stint->state <= STATE_BLOCKED)
				all_ns += stint->ns;
			if (!is_sample(stint))
				continue;
			weights_of_frames(search->activity, stint->stack, &search->in_stack);
			array_each (function, &search->in_stack.used)
				weights_add(&search->usual, *function, stint->ns);
		}
	}
	for (size_t i = 0; ok && i < peers->count; i++) {
		ok = set_clocks(search, &peers->threads[i]);
		if (ok)
			mark_odd_samples(search, &peers->threads[i], all_ns);
		ok = ok && find_in_thread(search, &peers->threads[i]);
	}
	return ok && !search->usual.failed && !search->in_stack.failed;
}

void burst_search_free(struct burst_search *search)
{
	array_free(&search->found);
	weights_free(&search->usual);
	weights_free(&search->in_stack);
	array_free(&search->sightings);
	array_free(&search->clocks);
	array_free(&search->oddities);
}
