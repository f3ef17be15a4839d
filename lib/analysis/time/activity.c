/* SPDX-License-Identifier: MIT */
#include "analysis/time/activity.h"

#include "base/error.h"
#include "base/sort.h"
#include "model/events.h"
#include "model/extent.h"

enum {
	/* A gap between samples is a sleep if it is this many of the usual ones. */
	TELLING_GAPS = 8,
	/* By chance, no hole lasts for this many times a thread's mean time on a CPU for each
	 * sample. */
	TELLING_HOLE = 20,
	/* A longer one is rather a gap between two traces that were merged. */
	LONGEST_HOLE_NS = 2000 * NS_PER_MS,
	LATEST_SUM_NS = 500 * NS_PER_MS, /* even if the recorder was held up */
};

static struct active_thread *thread_of(struct activity *activity, const struct pebt_sample *sample)
{
	const struct active_thread fresh = { .recording = sample->recording,
					     .pid = sample->pid,
					     .tid = sample->tid };
	const uint64_t key[] = { fresh.recording,
				 pack_pair((uint32_t)fresh.pid, (uint32_t)fresh.tid) };
	uint32_t number = key_table_add(&activity->keys, &key);
	struct active_thread *thread;

	if (number == KEY_NONE ||
	    (number == activity->threads.count && !array_append(&activity->threads, fresh)))
		return NULL;
	thread = &activity->threads.items[number];
	return string_table_keep(&activity->comms, &thread->comm, sample->comm) ? thread : NULL;
}

static void free_threads(struct activity *activity)
{
	array_each (thread, &activity->threads)
		array_free(&thread->stints);
	array_free(&activity->threads);
	key_table_free(&activity->keys);
}

/* Of several events, the first of the recording that is sampled stands for running. */
static bool stands_for_running(struct activity *activity, const struct pebt_sample *sample,
			       uint32_t kind)
{
	const struct identities *identities = activity->stacks.ips.identities;
	const struct pebt_recording *recording =
		catalog_recording(identities->catalog, sample->recording);
	const struct selection *selection = query_selection(activity->query);

	if (event_has_every_branch(recording->events[sample->event]) ||
	    event_is_exact(recording->events[sample->event]))
		return false;
	for (uint32_t number = 0; number < sample->event; number++) {
		const struct pebt_event *event = recording->events[number];

		if ((event->period || event->frequency) &&
		    !(event->type == EVENT_TYPE_SOFTWARE && event->config == EVENT_DUMMY) &&
		    selection_passes_event(selection, event) &&
		    !events_differ_by_core_type(event, identities_event(identities, kind)))
			return false;
	}
	return true;
}

static bool add_stint(struct activity *activity, const struct pebt_sample *sample, uint32_t kind)
{
	const struct pebt_recording *recording =
		catalog_recording(activity->stacks.ips.identities->catalog, sample->recording);
	const struct pebt_event *event = recording->events[sample->event];
	struct active_thread *thread = thread_of(activity, sample);
	struct stint stint = { .end = sample->time - min_u64(sample->time, recording->time_origin),
			       .stack = KEY_NONE };

	if (!thread)
		return false;
	if (event_is_wait(event)) {
		stint.state = event->config1 == WAIT_PREEMPTED ? STATE_PREEMPTED : STATE_BLOCKED;
		stint.is_pooled = sample_repeats(sample) > 1;
		thread->has_waits = true;
	}
	/* The length of any other is worked out later. */
	if (event_is_wait(event) || (event_is_clock(event) && sample->period))
		stint.ns = min_u64(sample_weight(sample), stint.end);
	if (sample->has & PEBT_HAS_IP &&
	    (stint.stack = sampled_stacks_add(&activity->stacks, sample, kind,
					      sample_weight(sample))) == KEY_NONE)
		return false;
	return array_append(&thread->stints, stint);
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t kind,
		       struct pebt_error *err)
{
	struct activity *activity = context;

	if (activity->takes &&
	    !activity->takes(
		    catalog_recording(activity->stacks.ips.identities->catalog, sample->recording)))
		return 0;
	if (activity_is_too_long(activity) || !(sample->has & PEBT_HAS_TIME) ||
	    !(event_is_wait(identities_event(activity->stacks.ips.identities, kind)) ||
	      stands_for_running(activity, sample, kind)))
		return 0;
	if (++activity->stints <= activity->most_stints)
		return add_stint(activity, sample, kind) ? 0 : error_no_memory(err);
	free_threads(activity);
	return 0;
}

static int take_sideband(void *context, const struct pebt_sideband *record, struct pebt_error *err)
{
	struct activity *activity = context;

	(void)err;
	activity->has_losses |= record->type == PEBT_LOST || record->type == PEBT_THROTTLE;
	return 0;
}

int activity_join(struct activity *activity, struct pebt_query *query, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = activity,
						.take_sample = take_sample,
						.take_sideband = take_sideband };

	activity->query = query;
	activity->stacks.ips = (struct sampled_ips){ .symbolizer = query_symbolizer(query),
						     .identities = query_identities(query) };
	query_keep_events(query, PEBT_IS_WAIT);
	if (!activity->takes)
		return pebt_query_add(query, &analysis, err);
	query_give_samples_of(query, activity->takes);
	return query_add_summing(query, &analysis, err);
}

static int compare_stints(const void *first, const void *second)
{
	const struct stint *a = first, *b = second;

	return a->end != b->end
		       ? compare_u64(a->end, b->end)
		       : compare_u64(pack_pair(a->state, a->stack), pack_pair(b->state, b->stack));
}

static void sort_stints(struct active_thread *thread)
{
	for (size_t i = 1; i < thread->stints.count; i++) {
		if (thread->stints.items[i].end < thread->stints.items[i - 1].end) {
			array_sort(&thread->stints, compare_stints);
			return;
		}
	}
}

/* A sample of cycles stands for the time since the last, unless the thread slept in between. */
static bool measure_stints(struct active_thread *thread)
{
	sort_list gaps = { 0 };
	uint64_t last = 0, usual;
	bool ok = true;

	array_each (stint, &thread->stints) {
		if (stint->state != STATE_RUNNING || stint->ns)
			continue;
		if (last)
			ok = ok &&
			     array_append(&gaps, ((struct sort_item){ .key = stint->end - last }));
		last = stint->end;
	}
	ok = ok && sort_items(gaps.items, gaps.count);
	usual = ok && gaps.count ? gaps.items[gaps.count / 2].key : 0;
	last = 0;
	array_each (stint, &thread->stints) {
		if (stint->state != STATE_RUNNING || stint->ns)
			continue;
		stint->ns = max_u64(last && stint->end - last <= TELLING_GAPS * usual
					    ? stint->end - last
					    : min_u64(usual, stint->end),
				    1);
		last = stint->end;
	}
	array_free(&gaps);
	return ok;
}

/* A long wait is stored in pieces, between which only the sums of earlier waits can lie. */
static void join_waits(struct active_thread *thread)
{
	struct stint *last = NULL;

	array_each (stint, &thread->stints) {
		if (stint->state == STATE_RUNNING || stint->is_pooled)
			continue;
		if (last && last->state == stint->state && last->end == stint_start(stint)) {
			stint->ns += last->ns;
			stint->stack = stint->stack == KEY_NONE ? last->stack : stint->stack;
			last->ns = 0;
		}
		if (stint->ns >= SHORTEST_SINGLE_WAIT_NS)
			last = stint;
	}
	array_filter(stint, &thread->stints, stint->ns);
}

/* The next sums of short waits after a stint may tell of the time before it. */
static void add_next_short_waits(struct waited *waited, const struct stint *stint,
				 const struct stint *end)
{
	const struct stint *first = stint;

	while (first < end && !stint_is_short_wait(first) &&
	       first->end - stint->end < LATEST_SUM_NS)
		first++;
	for (stint = first; stint < end && stint->end == first->end; stint++)
		if (stint_is_short_wait(stint))
			add_waited(waited, stint);
}

/* A hole goes on while the thread is preempted, but that time is no part of it. */
static bool fill_holes(struct active_thread *thread)
{
	uint64_t on_cpu = thread_end(thread) - thread->start, samples = 0, shortest;
	uint64_t covered = thread->stints.items->end;
	size_t count = thread->stints.count;
	struct waited waited = { 0 };
	bool ok = true;

	array_each (stint, &thread->stints) {
		samples += stint->state == STATE_RUNNING;
		on_cpu -= stint->state == STATE_RUNNING ? 0 : min_u64(on_cpu, stint->ns);
	}
	shortest = saturating_multiply(on_cpu / max_u64(samples, 1), TELLING_HOLE);
	for (size_t i = 0; ok && i < count; i++) {
		const struct stint stint = thread->stints.items[i];
		struct stint hole = { .end = stint_start(&stint),
				      .stack = KEY_NONE,
				      .state = STATE_UNSAMPLED };

		if (stint_is_short_wait(&stint) || stint.state == STATE_PREEMPTED) {
			add_waited(&waited, &stint);
			continue;
		}
		hole.ns = hole.end - min_u64(hole.end, covered);
		if (hole.ns > shortest)
			add_next_short_waits(&waited, &thread->stints.items[i],
					     &thread->stints.items[count]);
		hole.ns -= min_u64(hole.ns, waited.blocked + waited.preempted);
		if (hole.ns > shortest && hole.ns > waited.blocked && hole.ns <= LONGEST_HOLE_NS)
			ok = array_append(&thread->stints, hole);
		covered = stint.end;
		waited = (struct waited){ 0 };
	}
	sort_stints(thread);
	return ok;
}

/* Whether a thread that has no sample at some time really gave none. */
static bool has_all_samples(const struct activity *activity, const struct active_thread *thread)
{
	const struct selection *selection = query_selection(activity->query);
	const struct criterion *time = &selection->criteria[SELECT_TIME];

	for (enum selection_key key = 0; key < SELECT_KEY_COUNT; key++)
		if (selection->criteria[key].items.count && key != SELECT_PID &&
		    key != SELECT_TID && key != SELECT_TIME && key != SELECT_RECORDING)
			return false;
	return thread->has_waits && !activity->has_losses &&
	       time->items.count == time->has_wanted && !selection->needs_mispredict &&
	       !selection->is_inverted && selection->one_in <= 1 &&
	       !recording_cut(catalog_recording(query_catalog(activity->query), thread->recording))
			.selection;
}

static bool finish_thread(struct activity *activity, struct active_thread *thread)
{
	array_filter(stint, &thread->stints,
		     stint->stack == KEY_NONE || any_leaf(&activity->stacks, stint->stack));
	sort_stints(thread);
	if (!measure_stints(thread))
		return false;
	join_waits(thread);
	if (!thread->stints.count) {
		array_free(&thread->stints);
		return true;
	}
	thread->start = UINT64_MAX;
	array_each (stint, &thread->stints) {
		thread->start = min_u64(thread->start, stint_start(stint));
		thread->running_ns += stint->state == STATE_RUNNING ? stint->ns : 0;
		activity->end = max_u64(activity->end, stint->end);
	}
	activity->start = min_u64(activity->start, thread->start);
	return !has_all_samples(activity, thread) || fill_holes(thread);
}

static int compare_threads(const void *first, const void *second)
{
	const struct active_thread *a = first, *b = second;
	int order = compare_u64(a->recording, b->recording);

	if (!order)
		order = strcmp(a->comm ? a->comm : "", b->comm ? b->comm : "");
	return order ? order
		     : compare_u64(pack_pair((uint32_t)a->pid, (uint32_t)a->tid),
				   pack_pair((uint32_t)b->pid, (uint32_t)b->tid));
}

bool activity_finish(struct activity *activity)
{
	bool ok = sampled_stacks_group(&activity->stacks, CODE_BY_FUNCTION);

	activity->start = UINT64_MAX;
	array_each (thread, &activity->threads)
		ok = ok && finish_thread(activity, thread);
	if (ok)
		array_filter(thread, &activity->threads, thread->stints.count);
	array_sort(&activity->threads, compare_threads);
	return ok;
}

const char *thread_state_name(enum thread_state state)
{
	static const char *const names[] = { [STATE_RUNNING] = "running",
					     [STATE_BLOCKED] = "off-cpu",
					     [STATE_PREEMPTED] = "preempted",
					     [STATE_UNSAMPLED] = "unsampled" };

	return names[state];
}

struct symbolized activity_place(const struct activity *activity, uint32_t stack)
{
	const struct sampled_stacks *stacks = &activity->stacks;

	return symbolize(stacks->ips.symbolizer,
			 stacks->ips.ips.items[call_tree_node(&stacks->tree, stack).ip].location);
}

struct symbolized activity_whole_function(const struct activity *activity, uint32_t function)
{
	return symbolize_group(activity->stacks.ips.symbolizer,
			       activity->stacks.ips.groups.items[function].location);
}

void activity_free(struct activity *activity)
{
	free_threads(activity);
	sampled_stacks_free(&activity->stacks);
	string_table_free(&activity->comms);
}
