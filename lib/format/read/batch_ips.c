/* SPDX-License-Identifier: MIT */
/* Tallies the sampled IPs of one batch. It runs on a worker thread. */
#include "format/read/batch_counts.h"

#include "base/error.h"
#include "model/samples.h"

struct ip_key {
	uint64_t displacement, others;
};

/* The samples are taken in groups, so that their cache misses overlap. */
struct ip_group {
	struct ip_tally samples[KEY_GROUP_SIZE];
	size_t count;
};

static bool add_group(struct batch_ips *ips, struct ip_group *group)
{
	struct ip_key keys[KEY_GROUP_SIZE];
	uint32_t numbers[KEY_GROUP_SIZE];
	size_t count = group->count;

	group->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct ip_tally *sample = &group->samples[i];

		keys[i] = (struct ip_key){ .displacement = sample->at.displacement,
					   .others = pack_pair(sample->event,
							       (uint32_t)sample->at.slot << 1 |
								       sample->is_exact) };
	}
	if (!key_table_add_group(&ips->keys, keys, count, numbers) ||
	    !array_extend(&ips->tallies, ips->keys.count))
		return false;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&ips->tallies.items[numbers[i]], 1);
	for (size_t i = 0; i < count; i++) {
		struct ip_tally *sum = &ips->tallies.items[numbers[i]], sample = group->samples[i];

		sample.count = saturating_add(sample.count, sum->count);
		sample.weight = saturating_add(sample.weight, sum->weight);
		*sum = sample;
	}
	return true;
}

static bool count_event(const struct batch *batch, uint32_t event, struct batch_ips *ips)
{
	struct ip_group group = { 0 };

	for (struct sample_cursor at = { 0 }; sample_cursor_next(&at, batch, event);) {
		const struct slot_address *ip = batch_ip(batch, at.row);

		if (ip)
			group.samples[group.count++] = (struct ip_tally){
				.at = *ip,
				.count = at.repeat,
				.weight = at.weight,
				.event = event,
				.is_exact = batch_get(batch, COLUMN_MODE, at.row) & 1
			};
		if (group.count == KEY_GROUP_SIZE && !add_group(ips, &group))
			return false;
	}
	return add_group(ips, &group);
}

int batch_count_ips(struct batch *batch, struct batch_ips *ips, struct pebt_error *err)
{
	int ret =
		batch->chosen->samples ? batch_decode(batch, BATCH_PRIVILEGES | BATCH_IPS, err) : 0;

	ips->tallies.count = 0;
	key_table_clear(&ips->keys);
	array_each (summary, &batch->chosen->events)
		if (ret == 0 && !count_event(batch, (uint32_t)summary->event, ips))
			ret = error_no_memory(err);
	return ret;
}

int batch_is_plain(struct batch *batch, struct pebt_error *err)
{
	const struct pebt_recording *recording = &batch->stored.recording;
	int ret;

	if (batch_rows(batch, TABLE_FRAMES) || batch_rows(batch, TABLE_READINGS))
		return 0;
	array_each (summary, &batch->chosen->events)
		if (!summary->min_period ||
		    event_can_be_rewound(recording, recording->events[summary->event]) ||
		    recording->events[summary->event]->branch_filter & BRANCH_FILTER_CALL_STACK)
			return 0;
	ret = batch_load_outline(batch, err);
	for (size_t context = 0; ret == 0 && context < batch_context_count(batch); context++)
		if ((batch_context_numbered(batch, context).has &
		     (PEBT_HAS_IP | PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE)) != PEBT_HAS_IP)
			return 0;
	return ret < 0 ? ret : 1;
}

void batch_ips_free(struct batch_ips *ips)
{
	array_free(&ips->tallies);
	key_table_free(&ips->keys);
}
