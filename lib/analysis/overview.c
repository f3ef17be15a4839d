/* SPDX-License-Identifier: MIT */
#include "analysis/overview.h"

#include <pebt/sample.h>

#include "base/error.h"

static void add_totals(struct totals *totals, const struct summary *summary)
{
	totals->samples += summary->samples;
	totals->entries += summary->entries;
	totals->sideband += summary->sideband;
	totals->lost_records = saturating_add(totals->lost_records, summary->lost_records);
	totals->lost_samples = saturating_add(totals->lost_samples, summary->lost_samples);
	totals->chunks++;
}

static bool add_distinct(struct key_table *set, const u64_array *values)
{
	for (size_t i = 0; i < values->count; i++)
		if (key_table_add_words(set, &values->items[i], 1) == KEY_NONE)
			return false;
	return true;
}

static bool add_summary(struct recording_overview *recording, const struct summary *summary)
{
	add_totals(&recording->totals, summary);
	if (summary->timed_samples) {
		recording->first_time =
			recording->has_times ? min_u64(recording->first_time, summary->first_time)
					     : summary->first_time;
		recording->last_time = max_u64(recording->last_time, summary->last_time);
		recording->has_times = true;
	}
	for (size_t i = 0; i < summary->events.count; i++) {
		const struct event_summary *part = &summary->events.items[i];
		struct event_totals *event;

		if (!array_extend(&recording->events, part->event + 1))
			return false;
		event = &recording->events.items[part->event];
		event->samples += part->samples;
		event->entries += part->entries;
		event->period_sum = saturating_add(event->period_sum, part->period_sum);
	}
	return add_distinct(&recording->pids, &summary->pids) &&
	       add_distinct(&recording->cpus, &summary->cpus);
}

static int load_sideband(struct batch *batch, void *state, const void *settings,
			 struct pebt_error *err)
{
	(void)state, (void)settings;
	return batch_load_table(batch, TABLE_SIDEBAND, err);
}

static bool add_sideband(struct overview *overview, const struct batch *batch, size_t row)
{
	struct recording_overview *recording = &overview->recordings.items[batch->recording];
	uint64_t type = batch_get(batch, COLUMN_SIDE_TYPE, row);
	uint64_t number = batch_get(batch, COLUMN_SIDE_EVENT, row);
	struct event_totals *event;

	overview->totals.throttles += type == PEBT_THROTTLE;
	recording->totals.throttles += type == PEBT_THROTTLE;
	if (type != PEBT_TOTAL || !(batch_get(batch, COLUMN_SIDE_HAS, row) & PEBT_HAS_EVENT) ||
	    number >= batch->stored.recording.event_count)
		return true;
	if (!array_extend(&recording->events, number + 1))
		return false;
	event = &recording->events.items[number];
	event->total = saturating_add(event->total, batch_get(batch, COLUMN_SIDE_COUNT, row));
	event->has_total = true;
	return true;
}

static bool add_batch(struct overview *overview, const struct batch *batch)
{
	add_totals(&overview->totals, &batch->summary);
	for (size_t row = 0; row < batch_rows(batch, TABLE_SIDEBAND); row++)
		if (!add_sideband(overview, batch, row))
			return false;
	for (size_t row = 0; row < batch_rows(batch, TABLE_SLOTS); row++)
		overview->sampled_objects.items[batch->object_numbers.items[batch_get(
			batch, COLUMN_SLOT_OBJECT, row)]] = true;
	return add_summary(&overview->recordings.items[batch->recording], &batch->summary);
}

int overview_read(struct overview *overview, struct inputs *inputs, struct pebt_error *err)
{
	static const struct scan_task task = { load_sideband };
	struct scan_item item;
	int ret;

	inputs->settings.task = &task;

	while ((ret = inputs_next(inputs, &item, err)) > 0)
		if (!array_extend(&overview->recordings, inputs->catalog.recordings.count) ||
		    !array_extend(&overview->sampled_objects, inputs->catalog.objects.count + 1) ||
		    (item.batch && !add_batch(overview, item.batch)))
			return error_no_memory(err);
	for (uint32_t object = 1; object <= inputs->catalog.objects.count; object++)
		embed_totals_add(&overview->embedded, catalog_contents(&inputs->catalog, object));
	return ret;
}

void overview_free(struct overview *overview)
{
	for (size_t i = 0; i < overview->recordings.count; i++) {
		array_free(&overview->recordings.items[i].events);
		key_table_free(&overview->recordings.items[i].pids);
		key_table_free(&overview->recordings.items[i].cpus);
	}
	array_free(&overview->recordings);
	array_free(&overview->sampled_objects);
}
