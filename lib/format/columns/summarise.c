/* SPDX-License-Identifier: MIT */
/* Works out a chunk's summary from its tables. */
#include "format/columns/summary.h"

#include <pebt/sample.h>

static int compare_numbers(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct summing {
	const struct tables *tables;
	const bool *kept; /* by sample; NULL for all */
	uint64_t period_scale;
	ARRAY(bool) is_unused; /* by context; empty if none is */
	struct summary *summary;
};

/* Lists in ascending order the distinct values of a column, in the contexts that have it. */
static bool list_distinct(const struct summing *summing, enum column column, uint32_t needs,
			  u64_array *list)
{
	const struct tables *tables = summing->tables;
	size_t kept = 0;

	for (size_t row = 0; row < tables->rows[TABLE_CONTEXTS]; row++)
		if (!(summing->is_unused.count && summing->is_unused.items[row]) &&
		    (tables_get(tables, COLUMN_CONTEXT_HAS, row) & needs) == needs &&
		    !array_append(list, tables_get(tables, column, row)))
			return false;
	array_sort(list, compare_numbers);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || list->items[i] != list->items[kept - 1])
			list->items[kept++] = list->items[i];
	list->count = kept;
	return true;
}

static bool list_events(const struct summing *summing)
{
	struct summary *summary = summing->summary;
	u64_array events = { 0 };
	bool ok = list_distinct(summing, COLUMN_CONTEXT_EVENT, 0, &events) &&
		  array_resize(&summary->events, events.count);

	for (size_t i = 0; ok && i < events.count; i++)
		summary->events.items[i] = (struct event_summary){ .event = events.items[i],
								   .min_period = UINT64_MAX };
	array_free(&events);
	return ok;
}

/* `event` is the previous sample's, which is usually this sample's too. */
static struct event_summary *add_sample(const struct summing *summing, size_t row,
					struct event_summary *event)
{
	const struct tables *tables = summing->tables;
	struct summary *summary = summing->summary;
	uint64_t context = tables_get(tables, COLUMN_CONTEXT, row);
	uint64_t has = tables_get(tables, COLUMN_CONTEXT_HAS, context);
	uint64_t number = tables_get(tables, COLUMN_CONTEXT_EVENT, context);
	uint64_t period =
		scale_period(has & PEBT_HAS_PERIOD ? tables_get(tables, COLUMN_PERIOD, row) : 0,
			     summing->period_scale);
	uint64_t repeat = has & PEBT_HAS_REPEAT ? tables_get(tables, COLUMN_REPEAT, row) : 1;
	uint64_t depth = tables_get(tables, COLUMN_DEPTH, row);

	if (event->event != number)
		event = bsearch(&number, summary->events.items, summary->events.count,
				sizeof(*event), compare_numbers);
	event->samples++;
	event->entries += depth;
	event->period_sum = saturating_add(event->period_sum, saturating_multiply(period, repeat));
	event->min_period = min_u64(event->min_period, period);
	event->max_period = max_u64(event->max_period, period);
	event->repeated += (has & PEBT_HAS_REPEAT) != 0;
	summary->samples++;
	summary->entries += depth;
	if (has & PEBT_HAS_TIME) {
		uint64_t time = tables_get(tables, COLUMN_TIME, row);

		summary->first_time =
			summary->timed_samples++ ? min_u64(summary->first_time, time) : time;
		summary->last_time = max_u64(summary->last_time, time);
	}
	return event;
}

static bool add_samples(const struct summing *summing)
{
	struct summary *summary = summing->summary;
	struct event_summary *event;

	summary_clear(summary);
	if (!list_events(summing) ||
	    !list_distinct(summing, COLUMN_CONTEXT_CPU, PEBT_HAS_CPU, &summary->cpus) ||
	    !list_distinct(summing, COLUMN_CONTEXT_PID, PEBT_HAS_THREAD, &summary->pids))
		return false;
	event = summary->events.items;
	for (size_t row = 0; row < summing->tables->rows[TABLE_SAMPLES]; row++)
		if (!summing->kept || summing->kept[row])
			event = add_sample(summing, row, event);
	return true;
}

bool summarise_kept(const struct tables *tables, const bool *kept, uint64_t period_scale,
		    struct summary *summary)
{
	struct summing summing = {
		.tables = tables, .kept = kept, .period_scale = period_scale, .summary = summary
	};
	bool ok = array_resize(&summing.is_unused, tables->rows[TABLE_CONTEXTS]);

	for (size_t row = 0; ok && row < summing.is_unused.count; row++)
		summing.is_unused.items[row] = true;
	for (size_t row = 0; ok && row < tables->rows[TABLE_SAMPLES]; row++)
		summing.is_unused.items[tables_get(tables, COLUMN_CONTEXT, row)] &= !kept[row];
	ok = ok && add_samples(&summing);
	array_free(&summing.is_unused);
	return ok;
}

bool summarise(const struct tables *tables, struct summary *summary)
{
	if (!add_samples(&(struct summing){
		    .tables = tables, .kept = NULL, .period_scale = 1, .summary = summary }))
		return false;
	summary->sideband = tables->rows[TABLE_SIDEBAND];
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
