/* SPDX-License-Identifier: MIT */
#include "query/counts/overview.h"

#include <pebt/sample.h>

#include "base/error.h"
#include "model/events.h"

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

static bool add_summary(struct recording_overview *recording, const struct batch *batch)
{
	const struct summary *summary = &batch->summary;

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
		if (event_is_cost(batch->stored.recording.events[part->event])) {
			event->total = saturating_add(event->total,
						      batch_total_at_ips(batch, part->event));
			event->has_total = true;
		}
	}
	return add_distinct(&recording->pids, &summary->pids) &&
	       add_distinct(&recording->cpus, &summary->cpus);
}

static bool add_sideband(struct overview *overview, const struct batch *batch,
			 struct pebt_sideband record)
{
	struct recording_overview *recording = &overview->recordings.items[batch->recording];
	struct event_totals *event;

	overview->totals.throttles += record.type == PEBT_THROTTLE;
	recording->totals.throttles += record.type == PEBT_THROTTLE;
	if (record.type != PEBT_TOTAL || !(record.has & PEBT_HAS_EVENT) ||
	    record.event >= batch->stored.recording.event_count)
		return true;
	if (!array_extend(&recording->events, record.event + 1))
		return false;
	event = &recording->events.items[record.event];
	event->total = saturating_add(event->total, record.count);
	event->has_total = true;
	return true;
}

static bool add_batch(struct overview *overview, const struct batch *batch)
{
	const struct amount amount = batch_amount(batch, false);

	amount_add(&overview->totals.amount, amount);
	amount_add(&overview->recordings.items[batch->recording].totals.amount, amount);
	add_totals(&overview->totals, &batch->summary);
	for (size_t row = 0; row < batch->summary.sideband; row++)
		if (!add_sideband(overview, batch, batch_sideband(batch, row)))
			return false;
	for (size_t slot = 1; slot < batch_slot_count(batch); slot++)
		overview->objects
			.items[batch->object_numbers
				       .items[batch_slot(batch, slot).start.object - 1]]
			.has_samples = true;
	return add_summary(&overview->recordings.items[batch->recording], batch);
}

int overview_take(struct overview *overview, const struct catalog *catalog,
		  const struct scan_item *item, struct pebt_error *err)
{
	return array_extend(&overview->recordings, catalog->recordings.count) &&
			       array_extend(&overview->objects, catalog->objects.count + 1) &&
			       (!item->batch || add_batch(overview, item->batch))
		       ? 0
		       : error_no_memory(err);
}

void overview_finish(struct overview *overview, const struct catalog *catalog)
{
	for (uint32_t number = 1; number < overview->objects.count; number++) {
		const struct contents *contents = catalog_contents(catalog, number);
		uint32_t twin = catalog->objects.items[number - 1]->twin;

		embed_totals_add(&overview->embedded, contents);
		embed_totals_add(&overview->objects.items[number].embedded,
				 twin ? catalog_contents(catalog, twin) : contents);
		overview->objects.items[number].file_hash = contents->file_hash;
	}
}

void overview_free(struct overview *overview)
{
	for (size_t i = 0; i < overview->recordings.count; i++) {
		array_free(&overview->recordings.items[i].events);
		key_table_free(&overview->recordings.items[i].pids);
		key_table_free(&overview->recordings.items[i].cpus);
	}
	array_free(&overview->recordings);
	array_free(&overview->objects);
}
