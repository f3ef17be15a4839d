/* SPDX-License-Identifier: MIT */
#include "analysis/flow/episodes.h"

#include "base/numbers.h"

struct episode_key {
	uint64_t group_and_length, value;
};

bool episodes_add(struct episodes *episodes, uint32_t group, uint32_t length, uint64_t value,
		  struct flow_count times)
{
	const struct episode_key key = { .group_and_length = pack_pair(group, length),
					 .value = value };
	uint32_t number = key_table_add(&episodes->keys, &key);

	if (number == KEY_NONE || !array_extend(&episodes->counts, number + 1))
		return false;
	flow_count_add(&episodes->counts.items[number], times);
	return true;
}

bool episodes_add_all(struct episodes *episodes, const struct episodes *more,
		      const u32_array *values)
{
	const struct episode_key *keys = key_table_keys(&more->keys);

	for (size_t i = 0; i < more->counts.count; i++)
		if (!episodes_add(episodes, (uint32_t)(keys[i].group_and_length >> 32),
				  (uint32_t)keys[i].group_and_length,
				  values && keys[i].value != EPISODE_CUT
					  ? values->items[keys[i].value]
					  : keys[i].value,
				  more->counts.items[i]))
			return false;
	return true;
}

bool episodes_finish(struct episodes *episodes)
{
	const struct episode_key *keys = key_table_keys(&episodes->keys);

	if (!array_resize(&episodes->order, episodes->keys.count))
		return false;
	for (size_t i = 0; i < episodes->order.count; i++)
		episodes->order.items[i] =
			(struct sort_item){ .key = keys[i].group_and_length, .value = i };
	return sort_items(episodes->order.items, episodes->order.count);
}

static int compare_values(const void *first, const void *second)
{
	const struct episode_value *a = first, *b = second;

	return a->value != b->value ? compare_u64(a->value, b->value)
				    : (a->share > b->share) - (a->share < b->share);
}

static void merge_equal_values(struct distribution *distribution)
{
	struct episode_value *values = distribution->values.items;
	size_t kept = 0;

	array_sort(&distribution->values, compare_values);
	for (size_t i = 0; i < distribution->values.count; i++) {
		if (kept && values[kept - 1].value == values[i].value) {
			values[kept - 1].count =
				saturating_add(values[kept - 1].count, values[i].count);
			values[kept - 1].share += values[i].share;
		} else {
			values[kept++] = values[i];
		}
	}
	distribution->values.count = kept;
}

bool episodes_distribution(const struct episodes *episodes, uint32_t group,
			   struct distribution *distribution)
{
	const struct episode_key *keys = key_table_keys(&episodes->keys);
	const struct sort_item *order = episodes->order.items;
	size_t first = sort_list_from(&episodes->order, pack_pair(group, 0)),
	       end = sort_list_from(&episodes->order, pack_pair(group + 1, 0));
	struct flow_count begun = { 0 };
	double unended = 1;

	for (size_t i = first; i < end; i++)
		flow_count_add(&begun, episodes->counts.items[order[i].value]);
	distribution->begun = begun.count;
	distribution->values.count = distribution->whole = 0;
	for (uint64_t at_risk = begun.weight; first < end;) {
		uint64_t length = order[first].key, ended = 0, gone = 0;

		for (; first < end && order[first].key == length; first++) {
			struct flow_count times = episodes->counts.items[order[first].value];
			struct episode_value value = { .value = keys[order[first].value].value,
						       .count = times.count };

			value.share = unended * (double)times.weight / (double)max_u64(at_risk, 1);
			gone = saturating_add(gone, times.weight);
			if (value.value == EPISODE_CUT || !value.count)
				continue;
			ended = saturating_add(ended, times.weight);
			distribution->whole = saturating_add(distribution->whole, times.count);
			if (!array_append(&distribution->values, value))
				return false;
		}
		unended *=
			(double)(at_risk - min_u64(ended, at_risk)) / (double)max_u64(at_risk, 1);
		at_risk -= min_u64(gone, at_risk);
	}
	distribution->covered = 1 - unended;
	merge_equal_values(distribution);
	return true;
}

uint64_t distribution_percentile(const struct distribution *distribution, unsigned percent)
{
	const double rounding = 1e-12;
	double left = distribution->covered * percent / 100;

	array_each (value, &distribution->values)
		if ((left -= value->share) < rounding && percent < 100)
			return value->value;
	return distribution->values.items[distribution->values.count - 1].value;
}

double distribution_mean(const struct distribution *distribution)
{
	double sum = 0;

	array_each (value, &distribution->values)
		sum += (double)value->value * value->share;
	return sum / distribution->covered;
}

void episodes_free(struct episodes *episodes)
{
	key_table_free(&episodes->keys);
	array_free(&episodes->counts);
	array_free(&episodes->order);
}
