/* SPDX-License-Identifier: MIT */
#include "program/stacks/readings.h"

#include "base/numbers.h"
#include "model/events.h"

bool readings_take(struct readings *readings, const struct pebt_recording *recording,
		   const struct pebt_sample *sample)
{
	bool by_thread = event_counts_by_thread(recording->events[sample->event]);
	uint64_t own_rise = 0, *rises;

	if (!array_resize(&readings->rises, sample->counter_count))
		return false;
	rises = readings->rises.items;
	for (size_t i = 0; i < sample->counter_count; i++) {
		const struct pebt_counter *counter = &sample->counters[i];
		uint64_t key[] = { pack_pair(sample->recording,
					     by_thread ? (uint32_t)sample->tid : 0),
				   counter->event, counter->id };
		uint32_t number = key_table_add(&readings->counters, &key);
		uint64_t *total;

		if (number == KEY_NONE || !array_extend(&readings->totals, number + 1))
			return false;
		total = &readings->totals.items[number];
		/* A new thread with an old one's id starts again from 0. */
		rises[i] = counter->value - (counter->value < *total ? 0 : *total);
		*total = counter->value;
		if (counter->event == sample->event)
			own_rise = rises[i];
	}
	if (readings->never_scales || !sample->period || own_rise / 3 <= sample->period / 2)
		return true;
	readings->scaled++;
	for (size_t i = 0; i < sample->counter_count; i++)
		rises[i] = (uint64_t)((double)rises[i] * (double)sample->period / (double)own_rise);
	return true;
}

void readings_free(struct readings *readings)
{
	key_table_free(&readings->counters);
	array_free(&readings->totals);
	array_free(&readings->rises);
}
