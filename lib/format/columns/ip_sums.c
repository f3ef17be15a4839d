/* SPDX-License-Identifier: MIT */
#include "format/columns/ip_sums.h"

#include <pebt/sample.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/sort.h"

struct ip_key {
	uint64_t displacement, others;
};

static uint64_t kind_of(const struct ip_tally *tally)
{
	return (uint64_t)tally->event << 1 | tally->is_exact;
}

/* A chunk has at most 2^18 slots. */
static struct ip_key key_of(const struct ip_tally *tally)
{
	return (struct ip_key){ .displacement = tally->at.displacement,
				.others = kind_of(tally) << 24 | tally->at.slot };
}

bool ip_sums_flush(struct ip_sums *sums)
{
	struct ip_key keys[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];
	size_t count = sums->waiting_count;

	sums->waiting_count = 0;
	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(&sums->waiting[i]);
	if (!count || !key_table_add_group(&sums->keys, keys, count, numbers) ||
	    !array_extend(&sums->tallies, sums->keys.count))
		return !count;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&sums->tallies.items[numbers[i]], 1);
	for (size_t i = 0; i < count; i++) {
		struct ip_tally *sum = &sums->tallies.items[numbers[i]], sample = sums->waiting[i];

		sample.count = saturating_add(sample.count, sum->count);
		sample.weight = saturating_add(sample.weight, sum->weight);
		*sum = sample;
	}
	return true;
}

bool ip_sums_apply(const struct tables *tables, const struct summary *summary)
{
	array_each (event, &summary->events)
		if (!event_summary_has_plain_periods(event))
			return false;
	for (size_t row = 0; row < tables->rows[TABLE_CONTEXTS]; row++)
		if (!(tables_get(tables, COLUMN_CONTEXT_HAS, row) & PEBT_HAS_IP))
			return false;
	return true;
}

static bool sort_tallies(const struct ip_sums *sums, sort_list *order)
{
	if (!array_resize(order, sums->tallies.count))
		return false;
	for (size_t i = 0; i < order->count; i++)
		order->items[i] = (struct sort_item){ .key = sums->tallies.items[i].at.displacement,
						      .value = i };
	if (!sort_items(order->items, order->count))
		return false;
	array_each (item, order)
		item->key = key_of(&sums->tallies.items[item->value]).others;
	return sort_items(order->items, order->count);
}

bool ip_sums_store(const struct ip_sums *sums, const struct summary *summary, struct tables *tables)
{
	const struct event_summary *event = summary->events.items;
	sort_list order = { 0 };
	uint64_t last = 0;
	bool ok = sort_tallies(sums, &order);

	tables->rows[TABLE_IP_SUMS] = (uint32_t)order.count;
	for (size_t row = 0; ok && row < order.count; row++) {
		const struct ip_tally *tally = &sums->tallies.items[order.items[row].value];

		event += event->event != tally->event;
		ok = tables_set(tables, COLUMN_SUM_KIND, row, kind_of(tally)) &&
		     tables_set(tables, COLUMN_SUM_SLOT, row, tally->at.slot) &&
		     tables_set(tables, COLUMN_SUM_STEP, row, tally->at.displacement - last) &&
		     tables_set(tables, COLUMN_SUM_COUNT, row, tally->count - 1) &&
		     tables_set(tables, COLUMN_SUM_WEIGHT, row,
				tally->weight - tally->count * event->min_period);
		last = tally->at.displacement;
	}
	array_free(&order);
	return ok;
}

int ip_sums_load(struct ip_sums *sums, const struct summary *summary, const struct tables *tables,
		 struct pebt_error *err)
{
	uint64_t displacement = 0;
	size_t row = 0;
	bool adds_up = true;

	if (!array_resize(&sums->tallies, tables->rows[TABLE_IP_SUMS]))
		return error_no_memory(err);
	array_each (event, &summary->events) {
		uint64_t samples = 0, weight = 0;

		for (; row < sums->tallies.count &&
		       tables_get(tables, COLUMN_SUM_KIND, row) >> 1 == event->event;
		     row++) {
			uint64_t count = tables_get(tables, COLUMN_SUM_COUNT, row) + 1;

			displacement += tables_get(tables, COLUMN_SUM_STEP, row);
			sums->tallies.items[row] = (struct ip_tally){
				.at = { .slot = tables_get(tables, COLUMN_SUM_SLOT, row),
					.displacement = displacement },
				.count = count,
				.weight = count * event->min_period +
					  tables_get(tables, COLUMN_SUM_WEIGHT, row),
				.event = (uint32_t)event->event,
				.is_exact = tables_get(tables, COLUMN_SUM_KIND, row) & 1
			};
			samples += count;
			weight += sums->tallies.items[row].weight;
		}
		adds_up &= samples == event->samples && weight == event->period_sum;
	}
	return adds_up && row == sums->tallies.count
		       ? 0
		       : error_set(err, PEBT_ECORRUPT, "the sums of IPs do not fit the summary");
}

bool ip_sums_agree(const struct ip_sums *added, const struct ip_sums *loaded)
{
	struct ip_key last = { 0 };

	array_each (tally, &loaded->tallies) {
		const struct ip_key key = key_of(tally);
		uint32_t number = key_table_find(&added->keys, &key);
		bool ascends = key.others > last.others ||
			       (key.others == last.others && key.displacement > last.displacement);

		if (number == KEY_NONE || (!ascends && tally != loaded->tallies.items) ||
		    added->tallies.items[number].count != tally->count ||
		    added->tallies.items[number].weight != tally->weight)
			return false;
		last = key;
	}
	return added->tallies.count == loaded->tallies.count;
}

void ip_sums_clear(struct ip_sums *sums)
{
	sums->tallies.count = sums->waiting_count = 0;
	key_table_clear(&sums->keys);
}

void ip_sums_free(struct ip_sums *sums)
{
	array_free(&sums->tallies);
	key_table_free(&sums->keys);
}
