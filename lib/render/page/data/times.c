/* SPDX-License-Identifier: MIT */
/* When a page's samples were taken. There may be nearly as many slices as samples, so they are
 * packed. */
#include "render/page/data/contents.h"

#include "table/table.h"

/* Sets how many slices each tally has, and their numbers in the order of the tallies. */
static bool order_by_tally(const struct time_slices *slices, u64_array *lengths, u32_array *order)
{
	u32_array next = { 0 };
	bool ok = array_reset(lengths, slices->latest.count) &&
		  array_reset(&next, lengths->count) && array_resize(order, slices->all.count);

	for (size_t i = 0; ok && i < order->count; i++)
		lengths->items[slices->all.items[i].item]++;
	for (size_t i = 1; ok && i < next.count; i++)
		next.items[i] = next.items[i - 1] + (uint32_t)lengths->items[i - 1];
	for (uint32_t i = 0; ok && i < order->count; i++)
		order->items[next.items[slices->all.items[i].item]++] = i;
	array_free(&next);
	return ok;
}

/* Then a slice's events follow from its samples. */
static bool has_even_periods(const struct time_slices *slices, const struct thread_stacks *threads)
{
	array_each (slice, &slices->all) {
		struct sample_tally whole = threads->tallies.items[slice->item].tally;

		if (!whole.samples || whole.events % whole.samples ||
		    slice->tally.events != slice->tally.samples * (whole.events / whole.samples))
			return false;
	}
	return true;
}

void times_put(struct parts *parts, const struct time_slices *slices,
	       const struct thread_stacks *threads)
{
	struct json *json = part_begin(parts);
	struct result_table table = { .chosen = has_even_periods(slices, threads) ? "bin samples"
										  : NULL };
	u64_array lengths = { 0 };
	u32_array order = { 0 };
	bool ok = order_by_tally(slices, &lengths, &order);

	for (size_t i = 0; ok && i < order.count; i++) {
		const struct time_slice *slice = &slices->all.items[order.items[i]];

		COUNT_COLUMN(&table, "bin", true, slice->bin);
		COUNT_COLUMN(&table, "samples", true, slice->tally.samples);
		COUNT_COLUMN(&table, "events", true, slice->tally.events);
		table_end_row(&table);
	}
	table_put_object(&table, json, "slices");
	json_numbers(json, "lengths", lengths.items, lengths.count);
	json_number(json, "binWidth", slices->bin_width);
	json_numbers(json, "losses", slices->losses, slices->bins);
	part_end(parts, "times");
	parts->page->failed |= !ok;
	array_free(&lengths);
	array_free(&order);
}
