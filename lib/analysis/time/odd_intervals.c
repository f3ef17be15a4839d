/* SPDX-License-Identifier: MIT */
#include "analysis/time/odd_intervals.h"

#include "analysis/time/bursts.h"
#include "analysis/time/habits.h"
#include "base/text.h"
#include "model/mappings.h"

#include <inttypes.h>

enum {
	/* A busy machine takes the CPU away for less than this all the time. */
	SHORTEST_ODD_PREEMPTION_NS = 100 * NS_PER_MS,
	/* With fewer stints elsewhere, a thread has no usual work to be kept from. */
	LEAST_USUAL_STINTS = 10,
	/* So many stints on each side show whether a thread went back to what it had left. */
	NEIGHBOURS = 1000,
	LEAST_USUAL_NS = 200 * NS_PER_MS,
};

#define CULPRITS_SHARE 0.8
#define MOST_STALLED_SHARE 0.35
#define ALIKE 0.5

struct search {
	const struct activity *activity;
	odd_interval_list *intervals;
	struct peers peers;
	struct burst_search bursts;
	struct weights in_stack, functions, stacks, places; /* of one interval */
	struct weights before, after;
	ARRAY(bool) is_in_burst; /* by stint */
	struct habits habits;
};

/* The kernel and the system's libraries only do what they are asked. */
static bool is_own(const struct symbolized *where)
{
	return where->object && *where->object != '[' && !path_is_system_library(where->object);
}

/* As the thread of an allocator or of a resolver is. A stack with no callers may be anyone's. */
static bool is_a_librarys(const struct activity *activity, uint32_t stack)
{
	bool has_callers = stack != KEY_NONE && activity_caller(activity, stack) != KEY_NONE;

	for (; has_callers && stack != KEY_NONE; stack = activity_caller(activity, stack)) {
		struct symbolized where = activity_place(activity, stack);

		if (is_own(&where) || !where.object)
			return false;
	}
	return has_callers;
}

/* The innermost frame that nearly all of the interval is under, and that is no mere means of
 * waiting. */
static uint32_t find_culprit(const struct search *search, const struct odd_interval *interval)
{
	const struct activity *activity = search->activity;
	uint32_t stack = interval->stack;
	uint32_t fallback = KEY_NONE;

	for (uint32_t frame = stack; frame != KEY_NONE; frame = activity_caller(activity, frame)) {
		struct symbolized where = activity_place(activity, frame);
		uint32_t function = activity_function(activity, frame);

		if ((double)weight_of(&search->functions, function) <
		    CULPRITS_SHARE * (double)interval->samples)
			continue;
		if (is_own(&where) && where.symbol && where.symbol->name && *where.symbol->name &&
		    !weight_of(&search->habits.idle_functions, function))
			return frame;
		if (fallback == KEY_NONE && where.symbol)
			fallback = frame;
	}
	return fallback == KEY_NONE ? stack : fallback;
}

/* The innermost of a stack's frames in a function, or KEY_NONE. */
static uint32_t frame_in(const struct activity *activity, uint32_t stack, uint32_t function)
{
	while (stack != KEY_NONE && activity_function(activity, stack) != function)
		stack = activity_caller(activity, stack);
	return stack;
}

/* With many callers, the commonest stack need not be at the instruction that has most samples. */
static uint32_t hottest_frame_like(struct search *search, uint32_t hottest)
{
	const struct activity *activity = search->activity;
	const struct call_tree *tree = &activity->stacks.tree;
	uint32_t function = activity_function(activity, hottest);
	uint64_t most = 0;

	weights_clear(&search->places);
	array_each (stack, &search->stacks.used) {
		uint32_t frame = frame_in(activity, *stack, function);

		if (frame != KEY_NONE)
			weights_add(&search->places, (uint32_t)call_tree_node(tree, frame).ip,
				    weight_of(&search->stacks, *stack));
	}
	array_each (stack, &search->stacks.used) {
		uint32_t frame = frame_in(activity, *stack, function);
		uint64_t rank = frame == KEY_NONE
					? 0
					: weight_of(&search->places,
						    (uint32_t)call_tree_node(tree, frame).ip)
							  << 32 |
						  weight_of(&search->stacks, *stack);

		if (rank > most)
			hottest = frame;
		most = max_u64(most, rank);
	}
	return hottest;
}

static void describe(struct search *search, struct odd_interval *interval)
{
	const struct activity *activity = search->activity;
	const struct stint *stints = interval->thread->stints.items;
	uint64_t best = 0;

	interval->start = stint_start(&stints[interval->stints.first]);
	interval->end = stints[interval->stints.end - 1].end;
	interval->stack = interval->culprit = KEY_NONE;
	weights_clear(&search->stacks);
	weights_clear(&search->functions);
	for (size_t i = interval->stints.first; i < interval->stints.end; i++)
		if (stints[i].state == interval->state && stints[i].stack != KEY_NONE)
			weights_add(&search->stacks, stints[i].stack, 1);
	array_each (stack, &search->stacks.used) {
		weights_of_frames(activity, *stack, &search->in_stack);
		array_each (function, &search->in_stack.used)
			weights_add(&search->functions, *function,
				    weight_of(&search->stacks, *stack));
	}
	array_each (stack, &search->stacks.used) {
		uint64_t rank = weight_of(&search->functions, activity_function(activity, *stack))
					<< 32 |
				weight_of(&search->stacks, *stack);

		if (rank > best)
			interval->stack = *stack;
		best = max_u64(best, rank);
	}
	interval->samples = search->stacks.total;
	if (interval->stack == KEY_NONE)
		return;
	interval->culprit = hottest_frame_like(search, find_culprit(search, interval));
	interval->culprit_share =
		(double)weight_of(&search->functions,
				  activity_function(activity, interval->culprit)) /
		(double)interval->samples;
}

/* By the function that ran. Stints beside the burst count only if they are in no other. */
static void weigh_stints(const struct search *search, const struct odd_interval *burst,
			 struct index_range range, struct weights *weights)
{
	weights_clear(weights);
	for (size_t i = range.first; i < range.end; i++) {
		const struct stint *stint = &burst->thread->stints.items[i];

		if (stint->state == STATE_RUNNING && stint->stack != KEY_NONE &&
		    (range.first == burst->stints.first || !search->is_in_burst.items[i]))
			weights_add(weights, activity_function(search->activity, stint->stack),
				    stint->ns);
	}
}

static struct index_range stints_before(const struct odd_interval *interval)
{
	return (struct index_range){ .first = interval->stints.first -
					      min_u64(interval->stints.first, NEIGHBOURS),
				     .end = interval->stints.first };
}

static struct index_range stints_after(const struct odd_interval *interval)
{
	return (struct index_range){ .first = interval->stints.end,
				     .end = min_u64(interval->stints.end + NEIGHBOURS,
						    interval->thread->stints.count) };
}

/* A phase of a program is followed by the next, or by its exit. A hang may last to the trace's end.
 */
static bool interrupts_work(struct search *search, const struct odd_interval *interval)
{
	const struct active_thread *thread = interval->thread;
	const struct pebt_recording *recording =
		catalog_recording(query_catalog(search->activity->query), thread->recording);

	if (thread->has_waits && search->peers.count > 1 &&
	    thread_is_brief(search->activity, thread))
		return true;
	if (interval->start - thread->start < SHORTEST_ODD_INTERVAL_NS ||
	    thread->stints.count - (interval->stints.end - interval->stints.first) <
		    LEAST_USUAL_STINTS)
		return false;
	if (thread_end(thread) - interval->end < SHORTEST_ODD_INTERVAL_NS)
		return recording->ending != PEBT_ENDING_EXIT && thread->has_waits;
	if (interval->state != STATE_RUNNING)
		return true;
	weigh_stints(search, interval, stints_before(interval), &search->before);
	weigh_stints(search, interval, stints_after(interval), &search->after);
	/* A thread that mostly sleeps has too few samples to compare. */
	return min_u64(search->before.total, search->after.total) < LEAST_USUAL_NS ||
	       weights_overlap(&search->before, &search->after) >= ALIKE;
}

/* Whether what ran in some stints, but for any bursts, is like the interval, and not far less. */
static bool is_like(struct search *search, const struct odd_interval *interval,
		    struct index_range range)
{
	weigh_stints(search, interval, range, &search->before);
	weigh_stints(search, interval, interval->stints, &search->after);
	return 2 * search->before.total >= search->after.total &&
	       weights_overlap(&search->before, &search->after) >= ALIKE;
}

/* For the thread of this burst, which is the first of that thread's. */
static bool mark_bursts(struct search *search, const struct burst *first)
{
	const struct burst *end = search->bursts.found.items + search->bursts.found.count;

	if (!array_reset(&search->is_in_burst, first->thread->stints.count))
		return false;
	for (const struct burst *burst = first; burst < end && burst->thread == first->thread;
	     burst++)
		for (size_t i = burst->stints.first; i < burst->stints.end; i++)
			search->is_in_burst.items[i] = true;
	return true;
}

static bool add_bursts(struct search *search)
{
	uint64_t all_ns = 0;
	bool ok = bursts_find(&search->bursts, &search->peers);

	array_each (burst, &search->bursts.found)
		all_ns += burst->thread->stints.items[burst->stints.end - 1].end -
			  stint_start(&burst->thread->stints.items[burst->stints.first]);
	array_each (burst, &search->bursts.found) {
		struct odd_interval interval = { .thread = burst->thread,
						 .stints = burst->stints,
						 .state = STATE_RUNNING };

		if (!ok ||
		    ((burst == search->bursts.found.items || burst[-1].thread != burst->thread) &&
		     !mark_bursts(search, burst)))
			return false;
		/* That is only more of the usual work, or a part of a long phase. */
		if (is_like(search, &interval, stints_before(&interval)) ||
		    is_like(search, &interval, stints_after(&interval)))
			continue;
		describe(search, &interval);
		interval.is_stall =
			(double)all_ns <= MOST_STALLED_SHARE * (double)search->peers.ns &&
			interrupts_work(search, &interval);
		ok = array_append(search->intervals, interval);
	}
	return ok;
}

static bool is_long_wait(const struct stint *stint)
{
	return stint->state != STATE_RUNNING && !stint->is_pooled &&
	       stint->ns >= (stint->state == STATE_PREEMPTED ? SHORTEST_ODD_PREEMPTION_NS
							     : SHORTEST_ODD_INTERVAL_NS);
}

static bool add_wait(struct search *search, const struct active_thread *thread, size_t number)
{
	const struct stint *stint = &thread->stints.items[number];
	struct odd_interval interval = { .thread = thread,
					 .stints = { .first = number, .end = number + 1 },
					 .state = stint->state };

	if (!is_long_wait(stint) ||
	    (stint->state == STATE_BLOCKED && habits_is_idle(&search->habits, stint->stack)))
		return true;
	describe(search, &interval);
	interval.is_stall = is_wait_on_lock(search->activity, stint->stack) ||
			    (interrupts_work(search, &interval) &&
			     !is_a_librarys(search->activity, stint->stack));
	return array_append(search->intervals, interval);
}

static bool add_waits(struct search *search)
{
	bool ok = true;

	for (size_t i = 0; i < search->peers.count; i++)
		for (size_t number = 0; ok && number < search->peers.threads[i].stints.count;
		     number++)
			ok = add_wait(search, &search->peers.threads[i], number);
	return ok;
}

static struct peers peers_from(const struct activity *activity, size_t first)
{
	struct peers peers = { .threads = &activity->threads.items[first] };

	for (const struct active_thread *thread = peers.threads;
	     first + peers.count < activity->threads.count &&
	     thread->recording == peers.threads->recording && thread->comm == peers.threads->comm;
	     thread++) {
		peers.ns = saturating_add(peers.ns, thread_end(thread) - thread->start);
		peers.count++;
	}
	return peers;
}

/* What the program did itself comes before what was done to it. */
static int compare_intervals(const void *first, const void *second)
{
	const struct odd_interval *a = first, *b = second;

	if (a->is_stall != b->is_stall)
		return b->is_stall - a->is_stall;
	if ((a->state > STATE_BLOCKED) != (b->state > STATE_BLOCKED))
		return a->state > STATE_BLOCKED ? 1 : -1;
	if (a->end - a->start != b->end - b->start)
		return compare_u64(b->end - b->start, a->end - a->start);
	return a->start != b->start ? compare_u64(a->start, b->start)
				    : (a->thread > b->thread) - (a->thread < b->thread);
}

bool odd_intervals_find(const struct activity *activity, odd_interval_list *intervals)
{
	struct search search = { .activity = activity,
				 .intervals = intervals,
				 .habits.activity = activity,
				 .bursts.activity = activity };
	struct weights *const all[] = { &search.in_stack, &search.functions, &search.stacks,
					&search.places,   &search.before,    &search.after };
	bool ok = true;

	for (size_t first = 0; ok && first < activity->threads.count; first += search.peers.count) {
		search.peers = peers_from(activity, first);
		ok = habits_learn(&search.habits, &search.peers) && add_bursts(&search) &&
		     add_waits(&search);
	}
	array_sort(intervals, compare_intervals);
	for (size_t i = 0; i < COUNT_OF(all); i++) {
		ok &= !all[i]->failed;
		weights_free(all[i]);
	}
	burst_search_free(&search.bursts);
	habits_free(&search.habits);
	array_free(&search.is_in_burst);
	return ok;
}

void put_interval_selection(struct buffer *out, const struct odd_interval *interval)
{
	const uint64_t ms_per_second = NS_PER_SECOND / NS_PER_MS;
	uint64_t start = interval->start / NS_PER_MS, end = interval->end / NS_PER_MS + 1;

	put_format(out, "%" PRIu64 ".%03" PRIu64 "-%" PRIu64 ".%03" PRIu64 "s",
		   start / ms_per_second, start % ms_per_second, end / ms_per_second,
		   end % ms_per_second);
}

void put_function_of_frame(struct buffer *out, const struct activity *activity, uint32_t frame)
{
	struct symbolizer *symbolizer = activity->stacks.ips.symbolizer;
	struct symbolized where =
		activity_whole_function(activity, activity_function(activity, frame));
	const char *name = symbolizer_name(symbolizer, where.symbol);

	if (name)
		put_plain(out, symbolizer_label(symbolizer, name));
	else if (where.has_address)
		put_hex(out, where.address);
	else
		put_format(out, "(%s)", where.object ? path_file_name(where.object) : "unmapped");
}

void put_callers(struct buffer *out, const struct activity *activity, uint32_t frame, size_t most)
{
	for (size_t count = 0; frame != KEY_NONE; frame = activity_caller(activity, frame)) {
		put_plain(out, count ? " < " : "");
		if (count++ == most) {
			put_plain(out, "...");
			return;
		}
		put_function_of_frame(out, activity, frame);
	}
}
