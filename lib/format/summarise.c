/* SPDX-License-Identifier: MIT */
#include "format/summarise.h"

#include <pebt/sample.h>

static int compare_numbers(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Lists in ascending order the distinct values of a column, in the contexts that have it. */
static bool list_distinct(const struct tables *tables, enum column column, uint32_t needs,
			  u64_array *list)
{
	size_t kept = 0;

	for (size_t row = 0; row < tables->rows[TABLE_CONTEXTS]; row++)
		if ((tables_get(tables, COLUMN_CONTEXT_HAS, row) & needs) == needs &&
		    !array_append(list, tables_get(tables, column, row)))
			return false;
	array_sort(list, compare_numbers);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || list->items[i] != list->items[kept - 1])
			list->items[kept++] = list->items[i];
	list->count = kept;
	return true;
}

static bool list_events(const struct tables *tables, struct summary *summary)
{
	u64_array events = { 0 };
	bool ok = list_distinct(tables, COLUMN_CONTEXT_EVENT, 0, &events) &&
		  array_resize(&summary->events, events.count);

	for (size_t i = 0; ok && i < events.count; i++)
		summary->events.items[i] = (struct event_summary){ .event = events.items[i],
								   .min_period = UINT64_MAX };
	array_free(&events);
	return ok;
}

static void add_sample(const struct tables *tables, size_t row, struct summary *summary)
{
	uint64_t context = tables_get(tables, COLUMN_CONTEXT, row);
	uint64_t has = tables_get(tables, COLUMN_CONTEXT_HAS, context);
	uint64_t number = tables_get(tables, COLUMN_CONTEXT_EVENT, context);
	uint64_t period = has & PEBT_HAS_PERIOD ? tables_get(tables, COLUMN_PERIOD, row) : 0;
	uint64_t repeat = has & PEBT_HAS_REPEAT ? tables_get(tables, COLUMN_REPEAT, row) : 1;
	uint64_t depth = tables_get(tables, COLUMN_DEPTH, row);
	struct event_summary *event = bsearch(&number, summary->events.items, summary->events.count,
					      sizeof(*event), compare_numbers);

	event->samples++;
	event->entries += depth;
	event->period_sum = saturating_add(event->period_sum, saturating_multiply(period, repeat));
	event->min_period = min_u64(event->min_period, period);
	event->max_period = max_u64(event->max_period, period);
	event->repeated += (has & PEBT_HAS_REPEAT) != 0;
	summary->entries += depth;
	if (has & PEBT_HAS_TIME) {
		uint64_t time = tables_get(tables, COLUMN_TIME, row);

		summary->first_time =
			summary->timed_samples++ ? min_u64(summary->first_time, time) : time;
		summary->last_time = max_u64(summary->last_time, time);
	}
}

bool summarise(const struct tables *tables, struct summary *summary)
{
	summary_clear(summary);
	summary->samples = tables->rows[TABLE_SAMPLES];
	summary->sideband = tables->rows[TABLE_SIDEBAND];
	if (!list_events(tables, summary) ||
	    !list_distinct(tables, COLUMN_CONTEXT_CPU, PEBT_HAS_CPU, &summary->cpus) ||
	    !list_distinct(tables, COLUMN_CONTEXT_PID, PEBT_HAS_THREAD, &summary->pids))
		return false;
	for (size_t row = 0; row < summary->samples; row++)
		add_sample(tables, row, summary);
	for (size_t row = 0; row < summary->sideband; row++) {
		uint64_t type = tables_get(tables, COLUMN_SIDE_TYPE, row);
		uint64_t count = tables_get(tables, COLUMN_SIDE_COUNT, row);

		if (type == PEBT_LOST)
			summary->lost_records = saturating_add(summary->lost_records, count);
		if (type == PEBT_LOST_SAMPLES)
			summary->lost_samples = saturating_add(summary->lost_samples, count);
	}
	return true;
}
