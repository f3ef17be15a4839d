/* SPDX-License-Identifier: MIT */
#include "analysis/samples/event_survey.h"

#include "base/error.h"
#include "model/samples.h"

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct event_survey *survey = context;
	struct surveyed_event *event;

	if (!array_extend(&survey->events, event_kind + 1))
		return error_no_memory(err);
	event = &survey->events.items[event_kind];
	event->has_samples = true;
	if (sample->has & (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE))
		survey->has_accesses = event->has_accesses = true;
	if (sample->latency) {
		uint64_t *bin = &event->latencies[power_bin(sample->latency)];

		*bin = saturating_add(*bin, sample_repeats(sample));
		event->has_latencies = true;
	}
	return 0;
}

int event_survey_join(struct event_survey *survey, struct pebt_query *query, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = survey,
						.take_sample = take_sample };

	return pebt_query_add(query, &analysis, err);
}

void event_survey_free(struct event_survey *survey)
{
	array_free(&survey->events);
}
