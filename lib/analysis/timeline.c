/* SPDX-License-Identifier: MIT */
#include "analysis/timeline.h"

#include "analysis/stacks.h"
#include "base/error.h"

enum {
	FIRST_BIN_WIDTH = 1000
};

static int load(struct batch *batch, void *state, const void *settings, struct pebt_error *err)
{
	int ret = batch_load_outline(batch, err);

	(void)state, (void)settings;
	if (ret == 0)
		ret = batch_load(batch, COLUMN_LATENCY, err);
	return ret < 0 ? ret : batch_load_table(batch, TABLE_SIDEBAND, err);
}

static void halve(uint64_t *bins)
{
	for (size_t i = 0; i < TIME_BINS; i++)
		bins[i] = 2 * i < TIME_BINS ? saturating_add(bins[2 * i], bins[2 * i + 1]) : 0;
}

static size_t bin_of(struct timeline *timeline, const struct batch *batch, uint64_t time)
{
	time -= min_u64(time, batch->stored.recording.time_origin);
	for (; time / timeline->bin_width >= TIME_BINS; timeline->bin_width *= 2) {
		halve(timeline->losses);
		array_each (event, &timeline->events)
			halve(event->samples);
		timeline->bins = (timeline->bins + 1) / 2;
	}
	timeline->bins = max_u64(timeline->bins, time / timeline->bin_width + 1);
	return time / timeline->bin_width;
}

static void add(uint64_t *sum, uint64_t more)
{
	*sum = saturating_add(*sum, more);
}

static bool add_event(struct timeline *timeline, const struct batch *batch, uint32_t event)
{
	uint32_t kind = identities_event_kind(&timeline->identities, batch->recording, event);

	if (kind == KEY_NONE || !array_extend(&timeline->events, kind + 1))
		return false;
	for (struct stack stack = { 0 }; stack_next(&stack, batch, event);) {
		struct event_timeline *line = &timeline->events.items[kind];
		uint64_t has = batch_context(batch, COLUMN_CONTEXT_HAS, stack.row);
		uint64_t latency =
			has & PEBT_HAS_LATENCY ? batch_get(batch, COLUMN_LATENCY, stack.row) : 0;

		timeline->accesses += (has & (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE)) != 0;
		if (has & PEBT_HAS_TIME) {
			add(&line->samples[bin_of(timeline, batch,
						  batch_get(batch, COLUMN_TIME, stack.row))],
			    stack.repeat);
			line->timed++;
		}
		if (latency) {
			add(&line->latencies[power_bin(latency)], stack.repeat);
			line->with_latency++;
		}
	}
	return true;
}

static bool add_batch(struct timeline *timeline, const struct batch *batch)
{
	timeline->samples += batch->chosen->samples;
	timeline->entries += batch->chosen->entries;
	array_each (event, &batch->chosen->events)
		if (!add_event(timeline, batch, (uint32_t)event->event))
			return false;
	for (size_t row = 0; row < batch_rows(batch, TABLE_SIDEBAND); row++) {
		uint64_t type = batch_get(batch, COLUMN_SIDE_TYPE, row);

		if ((type == PEBT_LOST || type == PEBT_LOST_SAMPLES || type == PEBT_THROTTLE) &&
		    batch_get(batch, COLUMN_SIDE_HAS, row) & PEBT_HAS_TIME)
			add(&timeline->losses[bin_of(timeline, batch,
						     batch_get(batch, COLUMN_SIDE_TIME, row))],
			    max_u64(batch_get(batch, COLUMN_SIDE_COUNT, row), 1));
	}
	return true;
}

int timeline_read(struct timeline *timeline, struct inputs *inputs, struct pebt_error *err)
{
	static const struct scan_task task = { load };
	struct scan_item item;
	int ret;

	timeline->identities.catalog = &inputs->catalog;
	timeline->bin_width = FIRST_BIN_WIDTH;
	inputs->settings.task = &task;
	while ((ret = inputs_next(inputs, &item, err)) > 0)
		if (item.batch && !add_batch(timeline, item.batch))
			return error_no_memory(err);
	return ret;
}

void timeline_free(struct timeline *timeline)
{
	identities_free(&timeline->identities);
	array_free(&timeline->events);
}
