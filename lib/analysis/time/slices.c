/* SPDX-License-Identifier: MIT */
#include "analysis/time/slices.h"

#include "model/events.h"

enum {
	FIRST_BIN_WIDTH = 1000,

	/* While there are more bins than this, they also widen to keep within the next two. */
	ENOUGH_BINS = 72,
	MOST_SLICES = 100000,
	LEAST_SAMPLES_IN_A_BIN = 4,
};

/* Samples come nearly in order, so few slices are repeated. There must be room for one more. */
static void put_slice(struct time_slices *slices, struct time_slice slice)
{
	uint32_t *latest = &slices->latest.items[slice.item];

	if (*latest && slices->all.items[*latest - 1].bin == slice.bin) {
		sample_tally_add(&slices->all.items[*latest - 1].tally, slice.tally);
		return;
	}
	slices->all.items[slices->all.count++] = slice;
	*latest = (uint32_t)slices->all.count;
}

static void double_width(struct time_slices *slices)
{
	size_t count = slices->all.count;

	for (size_t i = 0; i < MOST_TIME_BINS; i++)
		slices->losses[i] =
			2 * i < MOST_TIME_BINS
				? saturating_add(slices->losses[2 * i], slices->losses[2 * i + 1])
				: 0;
	array_each (latest, &slices->latest)
		*latest = 0;
	slices->all.count = 0;
	for (size_t i = 0; i < count; i++) {
		slices->all.items[i].bin /= 2;
		put_slice(slices, slices->all.items[i]);
	}
	slices->bins = (slices->bins + 1) / 2;
	slices->bin_width *= 2;
}

static uint32_t bin_of(struct time_slices *slices, const struct pebt_recording *recording,
		       uint64_t time)
{
	time -= min_u64(time, recording->time_origin);
	while (time / slices->bin_width >= MOST_TIME_BINS ||
	       (slices->all.count > MOST_SLICES && slices->bins > ENOUGH_BINS))
		double_width(slices);
	slices->bins = max_u64(slices->bins, time / slices->bin_width + 1);
	return (uint32_t)(time / slices->bin_width);
}

bool time_slices_add(struct time_slices *slices, const struct pebt_sample *sample, uint32_t item,
		     struct sample_tally tally)
{
	const struct pebt_recording *recording =
		catalog_recording(query_catalog(slices->query), sample->recording);

	if (!(sample->has & PEBT_HAS_TIME) || event_is_exact(recording->events[sample->event]))
		return true;
	if (!array_extend(&slices->latest, item + 1) ||
	    !array_reserve(&slices->all, slices->all.count + 1))
		return false;
	slices->samples++;
	put_slice(slices, (struct time_slice){ .item = item,
					       .bin = bin_of(slices, recording, sample->time),
					       .tally = tally });
	return true;
}

static int take_sideband(void *context, const struct pebt_sideband *record, struct pebt_error *err)
{
	struct time_slices *slices = context;
	uint64_t *losses;

	(void)err;
	if (!(record->has & PEBT_HAS_TIME) ||
	    (record->type != PEBT_LOST && record->type != PEBT_LOST_SAMPLES &&
	     record->type != PEBT_THROTTLE))
		return 0;
	losses = &slices->losses[bin_of(
		slices, catalog_recording(query_catalog(slices->query), record->recording),
		record->time)];
	*losses = saturating_add(*losses, max_u64(record->count, 1));
	return 0;
}

int time_slices_join(struct time_slices *slices, struct pebt_query *query, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = slices,
						.take_sideband = take_sideband };

	slices->query = query;
	slices->bin_width = FIRST_BIN_WIDTH;
	return pebt_query_add(query, &analysis, err);
}

void time_slices_finish(struct time_slices *slices)
{
	while (slices->bins > ENOUGH_BINS &&
	       slices->samples < LEAST_SAMPLES_IN_A_BIN * slices->bins)
		double_width(slices);
}

void time_slices_free(struct time_slices *slices)
{
	array_free(&slices->all);
	array_free(&slices->latest);
}
