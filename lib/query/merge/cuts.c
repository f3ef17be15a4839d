/* SPDX-License-Identifier: MIT */
/* Tells how much of each recording a merge lacks, by its own selection and by earlier ones. */
#include "query/merge/merger.h"

#include "base/numbers.h"
#include "model/stored_hash.h"

/* Traces store hashes that were made with it. */
enum {
	MISPREDICTED_KEY = 12
};

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
	uint8_t bytes[sizeof(number)];

	store_le(bytes, number, sizeof(bytes));
	return stored_hash(hash, bytes, sizeof(bytes));
}

/* The same process has another id in each run, so only the use of such an option counts. */
static uint64_t hash_item(enum selection_key key, const struct criterion_item *item)
{
	uint64_t hash = hash_number(key, item->is_negated);

	if (key == SELECT_PID || key == SELECT_TID)
		return hash;
	return item->glob ? stored_hash(hash, item->glob, strlen(item->glob))
			  : hash_number(hash_number(hash, item->first), item->last);
}

/*
 * A sum, since the order of the items means nothing. It is 0 if no work is left out: --recording
 * takes whole runs, and --one-in weights the samples that it keeps.
 */
static uint64_t hash_selection(const struct selection *selection)
{
	uint64_t sum = selection->needs_mispredict ? hash_number(MISPREDICTED_KEY, 0) : 0;

	for (enum selection_key key = 0; key < SELECT_KEY_COUNT; key++)
		array_each (item, &selection->criteria[key].items)
			sum += key == SELECT_RECORDING ? 0 : hash_item(key, item);
	return sum && selection->is_inverted ? hash_number(sum, 0) : sum;
}

struct cut merger_cut(const struct merger *merger, uint32_t recording)
{
	const struct catalog_recording *entry =
		&merger->inputs->catalog.recordings.items[recording];
	struct sample_counts samples = merger->plan.samples.items[recording];
	uint64_t selection = merger->selection ? hash_selection(merger->selection) : 0;
	struct cut cut = {
		.selection =
			entry->least_selection == entry->greatest_selection
				? entry->least_selection
				: hash_number(entry->least_selection, entry->greatest_selection),
		.samples = samples.recorded -
			   min_u64(samples.recorded, samples.selected - samples.repeated),
	};

	if (selection)
		cut.selection = hash_number(cut.selection, selection);
	/* Parts that add up to the whole are as good as the whole. */
	return !cut.selection || (entry->has_parts && !cut.samples) ? (struct cut){ 0 } : cut;
}
