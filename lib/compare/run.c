/* SPDX-License-Identifier: MIT */
#include "compare/run.h"

/* The number of samples is taken to be a Poisson count, whose variance is the sum of squares. */
static struct estimate estimate_total(const struct run_event *event, struct moments sums,
				      const struct moments *whole, double scale)
{
	const struct moments *weights = &event->weights;
	struct estimate total = { .value = sums.a * scale,
				  .effort = weights->b / weights->bb,
				  .samples = sums.samples };

	if (event->is_exact || whole->b == 0)
		return total;
	sums.b = whole->b;
	sums.bb = whole->bb;
	total.variance = estimate_ratio(&sums).variance * whole->b * whole->b * scale * scale +
			 total.value * total.value * weights->bb / (weights->b * weights->b);
	return total;
}

bool run_estimate(const struct run *run, const struct code_index *index, uint32_t number,
		  enum metric metric, struct estimate *estimate)
{
	const struct subject *subject = &index->subjects.items[number];
	const struct run_event *event = &run->events.items[subject->event];
	struct moments sums;
	double scale = metric == METRIC_CYCLES && subject->timed_ranges > 0
			       ? subject->range_cycles / subject->timed_ranges
			       : 1;

	if (event->weights.b == 0)
		return false;
	if (metric_is_cost(metric)) {
		*estimate = exact_estimate(run->subjects.items[number].costs[metric - FIRST_COST]);
		return true;
	}
	sums = run->subjects.items[number]
		       .of[moments_index(metric == METRIC_SHARE ? METRIC_EVENTS : metric)];
	if (metric == METRIC_EVENTS) {
		*estimate = estimate_total(event, sums, &event->weights, 1);
		return true;
	}
	if (metric == METRIC_INSTRUCTIONS || metric == METRIC_TAKEN_BRANCHES) {
		*estimate =
			estimate_total(event, sums, &event->units, event->executions_per_weight);
		return event->executions_per_weight > 0;
	}
	if (metric == METRIC_SHARE) {
		sums.b = event->weights.b;
		sums.bb = event->weights.bb;
	}
	if (sums.b == 0)
		return false;
	*estimate = estimate_ratio(&sums);
	estimate->value *= scale;
	estimate->variance *= event->is_exact ? 0 : scale * scale;
	return true;
}

const struct pebt_event *run_cost_event(const struct run *run, enum metric metric)
{
	/* All work has cycles, so a run that has none has lost its costs to a selection. */
	if (!(run->counted_metrics & (1U << metric | 1U << METRIC_MODELLED_CYCLES)))
		return NULL;
	for (uint32_t i = 0; i < run->recording->event_count; i++) {
		const struct pebt_event *event = run->recording->events[i];

		if (event_is_cost(event) && strcmp(event_label(event), metric_name(metric)) == 0)
			return run->counted_metrics >> metric & 1 ||
					       selection_passes_event(query_selection(run->query),
								      event)
				       ? event
				       : NULL;
	}
	return NULL;
}

bool run_entered_region(const struct run *run, const struct pebt_region *region)
{
	return region->name && region->entries &&
	       selection_on_region(query_selection(run->query), region) == VERDICT_WANTED;
}

void run_free(struct run *run)
{
	array_free(&run->kind_metrics);
	array_free(&run->event_numbers);
	array_each (event, &run->events)
		attributions_free(&event->attributions);
	array_free(&run->events);
	array_free(&run->subjects);
	key_table_free(&run->latency_keys);
	array_free(&run->latencies);
}

bool attributions_add(struct attributions *attributions, struct attribution_key key,
		      struct attribution attribution)
{
	return array_append(&attributions->listed, key) &&
	       array_append(&attributions->all, attribution);
}

bool attributions_index(struct attributions *attributions)
{
	struct attribution *all = attributions->all.items;
	size_t kept = 0;

	for (size_t first = 0; first < attributions->listed.count; first += KEY_GROUP_SIZE) {
		size_t count = min_u64(attributions->listed.count - first, KEY_GROUP_SIZE);
		uint32_t numbers[KEY_GROUP_SIZE];

		if (!key_table_add_group(&attributions->keys, &attributions->listed.items[first],
					 count, numbers))
			return false;
		for (size_t i = 0; i < count; i++) {
			if (numbers[i] == kept)
				all[kept++] = all[first + i];
			else if (all[first + i].part)
				all[numbers[i]].part = all[first + i].part;
		}
	}
	attributions->all.count = kept;
	array_free(&attributions->listed);
	return true;
}

void attributions_free(struct attributions *attributions)
{
	array_free(&attributions->all);
	array_free(&attributions->listed);
	key_table_free(&attributions->keys);
}
