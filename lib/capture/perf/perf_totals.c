/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_totals.h"

#include <inttypes.h>

enum {
	NOTABLE_PERCENT_RUNNING = 95
};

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

void perf_total_note_sharing(struct counter_total total, const char *name,
			     const struct notes *notes)
{
	if (total.running < total.enabled / 100 * NOTABLE_PERCENT_RUNNING)
		note(notes,
		     "%s had a counter for only %" PRIu64
		     "%% of the time; something else, such as the NMI watchdog, holds one",
		     name, total.running / (total.enabled / 100));
}

/* Some kernels count the ticks that a late timer passed over, too. Those met no full ring. */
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

static int ingest_event(const struct perf_counters *set, uint32_t planned, uint32_t number,
			struct perf_stream *stream, struct pebt_error *err)
{
	const struct planned_event *event = &set->plan->events.items[planned];
	bool by_cpu = set->plan->sampling->mode == MODE_COUNT;
	struct counter_total sum = { 0 };
	int ret = 0;

	for (size_t i = 0; i < event->cpus.count && ret == 0; i++) {
		struct counter_total part =
			*perf_counters_total(set, planned, event->cpus.items[i]);

		sum.count += part.count;
		sum.running += part.running;
		sum.lost += part.lost;
		/* A thread's counter on one CPU is enabled while it runs on any. */
		sum.enabled = set->pid < 0 ? sum.enabled + part.enabled
					   : max_u64(sum.enabled, part.enabled);
		if (by_cpu)
			ret = perf_total_ingest(stream->ingest, number, &event->cpus.items[i], part,
						err);
	}
	if (event->is_core && (event->is_on_all_cpus || set->pid < 0))
		perf_total_note_sharing(sum, event->name, stream->ingest->notes);
	if (ret == 0 && !by_cpu)
		ret = perf_total_ingest(stream->ingest, number, NULL, sum, err);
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
		ret = ingest_event(set, i, first_event + i, stream, err);
	return ret;
}
