/* SPDX-License-Identifier: MIT */
/*
 * Removes duplicates: parts of one recording may hold the same records, and each must
 * count once.
 */
#include "base/error.h"
#include "base/numbers.h"
#include "model/samples.h"
#include "query/merge/merger.h"

enum {
	LEAST_TO_FORGET = 1 << 16
};

struct sample_key {
	uint64_t time, hash;
};

static uint32_t *count_of(struct hash_counts *table, uint64_t hash)
{
	uint32_t number = key_table_add_words(&table->hashes, &hash, 1);

	return number != KEY_NONE && array_extend(&table->counts, number + 1)
		       ? &table->counts.items[number]
		       : NULL;
}

static void free_counts(struct hash_counts *table)
{
	key_table_free(&table->hashes);
	array_free(&table->counts);
}

static uint64_t hash_of_sideband(const struct pebt_sideband *record)
{
	const uint64_t fields[] = { record->type,
				    pack_pair(record->event, record->cpu),
				    pack_pair((uint32_t)record->pid, (uint32_t)record->tid),
				    pack_pair((uint32_t)record->parent_tid, record->object),
				    record->time,
				    record->start,
				    record->length,
				    record->offset,
				    record->count,
				    record->name ? hash_bytes(0, record->name, strlen(record->name))
						 : 0 };

	return hash_bytes(0, fields, sizeof(fields));
}

static int is_new_sideband(struct overlap *overlap, struct part_history *part,
			   const struct pebt_sideband *record, struct pebt_error *err)
{
	uint64_t hash = hash_of_sideband(record);
	uint32_t *own, *all;

	/* A gap marker matters at its own position in a part, so it is never a duplicate. */
	if (record->type == PEBT_GAP || (record->type == PEBT_LOST && !record->count))
		return 1;
	own = count_of(&part->sideband, hash);
	all = count_of(&overlap->sideband, hash);
	if (!own || !all)
		return error_no_memory(err);
	if (++*own <= *all)
		return 0;
	*all = *own;
	return 1;
}

/*
 * Hashes the fields by which a selection can tell samples apart, but none that editing a trace may
 * change.
 */
static uint64_t hash_of_sample(const struct pebt_sample *sample)
{
	const uint64_t fields[] = { pack_pair(sample->event, sample->cpu),
				    pack_pair((uint32_t)sample->pid, (uint32_t)sample->tid),
				    sample->privilege,
				    sample->ip,
				    sample->latency,
				    sample->tsc,
				    sample->repeat,
				    sample->region,
				    sample_is_context(sample) ? sample->frames->address : 0 };
	uint64_t hash = hash_words(0, fields, COUNT_OF(fields));

	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct pebt_branch *branch = &sample->branches[i];

		hash = hash_word(hash_word(hash_word(hash, branch->from), branch->to),
				 branch->flags);
	}
	return hash;
}

static int is_new_sample(struct overlap *overlap, struct part_history *part,
			 const struct pebt_sample *sample, struct pebt_error *err)
{
	struct sample_key key = { .time = sample->time, .hash = hash_of_sample(sample) };
	const struct given_sample *given;
	uint32_t *earlier, number;

	if (sample->time != part->time) {
		key_table_clear(&part->samples.hashes);
		part->samples.counts.count = 0;
		part->time = sample->time;
	}
	earlier = count_of(&part->samples, key.hash);
	key.hash += earlier ? (*earlier)++ : 0;
	number = earlier ? key_table_add(&overlap->sample_keys, &key) : KEY_NONE;
	if (number == KEY_NONE ||
	    (number == overlap->samples.count &&
	     !array_append(&overlap->samples, ((struct given_sample){ .period = sample->period,
								      .rank = part->rank }))))
		return error_no_memory(err);
	given = &overlap->samples.items[number];
	if (given->rank == part->rank)
		return 1;
	if (!(sample->has & PEBT_HAS_TIME))
		return error_set(err, PEBT_EINVAL,
				 "it has samples like another input's, and they have no times to "
				 "tell whether they are the same ones");
	if (given->period != sample->period)
		return error_set(err, PEBT_EINVAL,
				 "it shares samples with another input, and --one-in has given "
				 "them other periods");
	return 0;
}

int overlap_is_new(struct overlap *overlap, struct part_history *part,
		   const struct pebt_record *record, struct pebt_error *err)
{
	return record->sample ? is_new_sample(overlap, part, record->sample, err)
			      : is_new_sideband(overlap, part, record->sideband, err);
}

bool overlap_is_crowded(const struct overlap *overlap)
{
	return overlap->samples.count > 2 * overlap->kept_samples + LEAST_TO_FORGET;
}

bool overlap_forget(struct overlap *overlap, uint64_t time)
{
	const struct sample_key *keys = key_table_keys(&overlap->sample_keys);
	struct key_table kept = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < overlap->samples.count; i++) {
		if (keys[i].time < time)
			continue;
		overlap->samples.items[kept.count] = overlap->samples.items[i];
		ok = key_table_add(&kept, &keys[i]) != KEY_NONE;
	}
	key_table_free(&overlap->sample_keys);
	overlap->sample_keys = kept;
	overlap->samples.count = overlap->kept_samples = kept.count;
	return ok;
}

void overlap_free(struct overlap *overlap)
{
	free_counts(&overlap->sideband);
	key_table_free(&overlap->sample_keys);
	array_free(&overlap->samples);
	*overlap = (struct overlap){ 0 };
}

void part_history_free(struct part_history *part)
{
	free_counts(&part->sideband);
	free_counts(&part->samples);
}
