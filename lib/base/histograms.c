/* SPDX-License-Identifier: MIT */
#include "base/histograms.h"

#include "base/cursor.h"

enum {
	LEAST_WORTH_CONDENSING = 16 << 20
};

/* An entry is the distance back to the group's entry before it, or 0, and then its bins. */
static void append(struct histograms *histograms, uint32_t group, const void *bins, size_t size)
{
	uint64_t *newest = &histograms->newest.items[group], position = histograms->log.size + 1;

	buffer_put_varint(&histograms->log, *newest ? position - *newest : 0);
	buffer_put_sized(&histograms->log, bins, size);
	*newest = position;
}

bool histograms_gather(const struct histograms *histograms, uint32_t group, sort_list *bins)
{
	uint64_t position = group < histograms->newest.count ? histograms->newest.items[group] : 0;

	while (position) {
		struct cursor log = cursor_over(histograms->log.data + position - 1,
						histograms->log.size - position + 1);
		uint64_t distance = cursor_varint(&log, "distance");
		struct cursor entry = cursor_sized(&log, "bins");

		while (cursor_left(&entry)) {
			struct sort_item bin = { .key = cursor_varint(&entry, "value") };

			bin.value = cursor_varint(&entry, "count");
			if (!array_append(bins, bin))
				return false;
		}
		position = distance ? position - distance : 0;
	}
	return true;
}

static void put_merged(const sort_list *sorted, struct buffer *bins)
{
	uint64_t count = 0;

	for (size_t i = 0; i < sorted->count; i++) {
		count = saturating_add(count, sorted->items[i].value);
		if (i + 1 == sorted->count || sorted->items[i + 1].key != sorted->items[i].key) {
			bins_put(bins, sorted->items[i].key, count);
			count = 0;
		}
	}
}

static bool condense(struct histograms *histograms)
{
	struct histograms fresh = { 0 };
	struct buffer merged = { 0 };
	sort_list bins = { 0 };
	bool ok = array_reset(&fresh.newest, histograms->newest.count);

	for (uint32_t group = 0; ok && group < fresh.newest.count; group++) {
		bins.count = 0;
		buffer_clear(&merged);
		ok = histograms_gather(histograms, group, &bins) &&
		     sort_items(bins.items, bins.count);
		put_merged(&bins, &merged);
		ok &= !merged.failed;
		if (merged.size)
			append(&fresh, group, merged.data, merged.size);
	}
	fresh.condensed_size = fresh.log.size;
	histograms_free(histograms);
	*histograms = fresh;
	buffer_free(&merged);
	array_free(&bins);
	return ok && !fresh.log.failed;
}

bool histograms_add(struct histograms *histograms, uint32_t group, const void *bins, size_t size)
{
	if (!size)
		return true;
	if (!array_extend(&histograms->newest, (size_t)group + 1))
		return false;
	append(histograms, group, bins, size);
	return !histograms->log.failed &&
	       (histograms->log.size < 2 * histograms->condensed_size + LEAST_WORTH_CONDENSING ||
		condense(histograms));
}

static uint64_t percentile(const sort_list *sorted, uint64_t total, unsigned percent)
{
	uint64_t rank = total / 100 * percent + (total % 100 * percent + 99) / 100, seen = 0;

	for (size_t i = 0; i < sorted->count && total; i++) {
		seen = saturating_add(seen, sorted->items[i].value);
		if (seen >= rank)
			return sorted->items[i].key;
	}
	return 0;
}

bool spread_of(sort_list *bins, struct spread *spread)
{
	*spread = (struct spread){ 0 };
	if (!sort_items(bins->items, bins->count))
		return false;
	for (size_t i = 0; i < bins->count; i++) {
		spread->count = saturating_add(spread->count, bins->items[i].value);
		spread->sum = saturating_add(
			spread->sum, saturating_multiply(bins->items[i].key, bins->items[i].value));
	}
	spread->median = percentile(bins, spread->count, 50);
	spread->p90 = percentile(bins, spread->count, 90);
	spread->p99 = percentile(bins, spread->count, 99);
	spread->max = percentile(bins, spread->count, 100);
	return true;
}

void histograms_free(struct histograms *histograms)
{
	buffer_free(&histograms->log);
	array_free(&histograms->newest);
}
