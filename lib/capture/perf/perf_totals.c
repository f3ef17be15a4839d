/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_totals.h"

#include <inttypes.h>

#include "model/events.h"

int perf_total_ingest(struct ingest *ingest, uint32_t event, const uint32_t *cpu,
		      struct counter_total total, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_TOTAL);

	record->has = PEBT_HAS_EVENT | (cpu ? PEBT_HAS_CPU : 0U);
	record->event = event;
	record->cpu = cpu ? *cpu : 0;
	record->count = total.count;
	record->time_enabled = total.enabled;
	record->time_running = total.running;
	return ingest_sideband(ingest, &draft, err);
}

void perf_total_conclude(struct perf_stream *stream, uint32_t event, struct counter_total total,
			 struct shared_total shared)
{
	struct pebt_event *described = stream->ingest->description.events.items[event];
	struct stream_tally tally = perf_stream_tally(stream, event);

	/* A software event needs no counter. */
	if (described->type != EVENT_TYPE_SOFTWARE) {
		described->time_enabled = max_u64(shared.enabled, shared.running);
		described->time_running = shared.running;
	}
	diagnose_event(described,
		       (struct event_outcome){
			       .count = total.count,
			       .running_ns = total.running,
			       .samples = tally.samples,
			       .branches = tally.branches,
			       .lost = total.lost,
			       .samples_elsewhere =
				       shared.samples - min_u64(shared.samples, tally.samples),
		       },
		       stream->ingest->notes);
}

/*
 * A thread's counter for one CPU is enabled for as long as the thread runs on any CPU, so those
 * times do not add up. Counters of whole CPUs each have a time of their own.
 */
static void add_total(const struct perf_counters *set, struct counter_total *sum,
		      struct counter_total part)
{
	sum->count += part.count;
	sum->running += part.running;
	sum->lost += part.lost;
	sum->enabled =
		set->pid < 0 ? sum->enabled + part.enabled : max_u64(sum->enabled, part.enabled);
}

static struct counter_total sum_over_cpus(const struct perf_counters *set, uint32_t planned)
{
	const u32_array *cpus = &set->plan->events.items[planned].cpus;
	struct counter_total sum = { 0 };

	for (size_t i = 0; i < cpus->count; i++)
		add_total(set, &sum, *perf_counters_total(set, planned, cpus->items[i]));
	return sum;
}

/*
 * While a thread runs on another core type, its counter is enabled and not running, though nothing
 * is missed. So a thread's times mean something only as a sum over all core types.
 */
static struct shared_total sum_over_core_types(const struct perf_counters *set, uint32_t planned,
					       uint32_t first_event,
					       const struct perf_stream *stream)
{
	const struct perf_plan *plan = set->plan;
	const struct planned_event *event = &plan->events.items[planned];
	struct counter_total sum = { 0 };
	uint64_t samples = 0;
	size_t copies = 0;

	for (uint32_t i = 0; i < plan->events.count && event->origin != NOT_REQUESTED; i++) {
		if (plan->events.items[i].origin != event->origin)
			continue;
		add_total(set, &sum, sum_over_cpus(set, i));
		samples += perf_stream_tally(stream, first_event + i).samples;
		copies++;
	}
	if (set->pid < 0)
		sum = sum_over_cpus(set, planned);
	else if (!event->is_on_all_cpus &&
		 !(event->core_type && copies == plan->sampling->pmus->core_count))
		sum = (struct counter_total){ 0 };
	return (struct shared_total){ .enabled = sum.enabled,
				      .running = sum.running,
				      .samples = samples };
}

/*
 * Some kernels count a late timer's missed ticks as lost too. If no ring was ever full, the losses
 * are those, and a lower rate would not have avoided them.
 */
static int ingest_losses(const struct perf_counters *set, uint32_t event, uint64_t count,
			 struct perf_stream *stream, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_LOST_SAMPLES);
	bool may_be_overflow = !count || stream->ring_losses;

	for (size_t cpu = 0; cpu < set->rings.count; cpu++)
		may_be_overflow |= set->rings.items[cpu].was_full;
	if (may_be_overflow)
		return perf_stream_add_loss_total(stream, event, count, err);
	record->has = PEBT_HAS_EVENT;
	record->event = event;
	record->count = count;
	return ingest_sideband(stream->ingest, &draft, err);
}

static int ingest_event(const struct perf_counters *set, uint32_t planned, uint32_t first_event,
			struct perf_stream *stream, struct pebt_error *err)
{
	const u32_array *cpus = &set->plan->events.items[planned].cpus;
	bool by_cpu = set->plan->sampling->mode == MODE_COUNT;
	struct counter_total sum = sum_over_cpus(set, planned);
	uint32_t number = first_event + planned;
	int ret = by_cpu ? 0 : perf_total_ingest(stream->ingest, number, NULL, sum, err);

	for (size_t i = 0; by_cpu && i < cpus->count && ret == 0; i++)
		ret = perf_total_ingest(stream->ingest, number, &cpus->items[i],
					*perf_counters_total(set, planned, cpus->items[i]), err);
	perf_total_conclude(stream, number, sum,
			    sum_over_core_types(set, planned, first_event, stream));
	return ret < 0 ? ret : ingest_losses(set, number, sum.lost, stream, err);
}

static void note_missed_threads(const struct perf_counters *set, struct ingest *ingest)
{
	uint64_t late = description_omitted(&ingest->description, THREADS_FOLLOWED_LATE);
	uint64_t missed = description_omitted(&ingest->description, THREADS_NOT_FOLLOWED);

	if (late || missed)
		note(ingest->notes,
		     "this kernel cannot read a group that threads inherit: %" PRIu64
		     " new threads were followed from some milliseconds after their start, and "
		     "%" PRIu64 " ended too soon to be followed",
		     late, missed);
	if (!set->unsure_threads)
		return;
	description_omit(&ingest->description, "threads that may have begun too early to inherit",
			 set->unsure_threads);
	note(ingest->notes, "%zu threads began while pebt attached, and may not have been followed",
	     set->unsure_threads);
}

int perf_totals_ingest(const struct perf_counters *set, uint32_t first_event,
		       struct perf_stream *stream, struct pebt_error *err)
{
	int ret = 0;

	note_missed_threads(set, stream->ingest);
	for (uint32_t i = 0; i < set->plan->events.count && ret == 0; i++)
		ret = ingest_event(set, i, first_event, stream, err);
	return ret;
}
