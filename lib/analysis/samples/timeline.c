/* SPDX-License-Identifier: MIT */
#include "analysis/samples/timeline.h"

#include "base/error.h"
#include "model/samples.h"

enum {
	FIRST_BIN_WIDTH = 1000
};

static void halve(uint64_t *bins)
{
	for (size_t i = 0; i < TIME_BINS; i++)
		bins[i] = 2 * i < TIME_BINS ? saturating_add(bins[2 * i], bins[2 * i + 1]) : 0;
}

static size_t bin_of(struct timeline *timeline, uint32_t recording, uint64_t time)
{
	time -= min_u64(time,
			catalog_recording(timeline->identities->catalog, recording)->time_origin);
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

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct timeline *timeline = context;
	struct event_timeline *line;

	if (!array_extend(&timeline->events, event_kind + 1))
		return error_no_memory(err);
	line = &timeline->events.items[event_kind];
	line->has_samples = true;
	timeline->accesses += (sample->has & (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE)) != 0;
	if (sample->has & PEBT_HAS_TIME) {
		add(&line->samples[bin_of(timeline, sample->recording, sample->time)],
		    sample_repeats(sample));
		line->timed++;
	}
	if (sample->latency) {
		add(&line->latencies[power_bin(sample->latency)], sample_repeats(sample));
		line->with_latency++;
	}
	return 0;
}

static int take_sideband(void *context, const struct pebt_sideband *record, struct pebt_error *err)
{
	struct timeline *timeline = context;

	(void)err;
	if ((record->type == PEBT_LOST || record->type == PEBT_LOST_SAMPLES ||
	     record->type == PEBT_THROTTLE) &&
	    record->has & PEBT_HAS_TIME)
		add(&timeline->losses[bin_of(timeline, record->recording, record->time)],
		    max_u64(record->count, 1));
	return 0;
}

int timeline_join(struct timeline *timeline, struct pebt_query *query, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = timeline,
						.take_sample = take_sample,
						.take_sideband = take_sideband };

	timeline->identities = query_identities(query);
	timeline->bin_width = FIRST_BIN_WIDTH;
	return pebt_query_add(query, &analysis, err);
}

void timeline_free(struct timeline *timeline)
{
	array_free(&timeline->events);
}
