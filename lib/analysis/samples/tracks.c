/* SPDX-License-Identifier: MIT */
#include "analysis/samples/tracks.h"

#include "base/error.h"

static struct track *track_of(struct sample_tracks *tracks, const struct pebt_sample *sample,
			      uint32_t event_kind)
{
	const struct track fresh = { .recording = sample->recording,
				     .event_kind = event_kind,
				     .has_ids = sample->has & PEBT_HAS_THREAD,
				     .pid = sample->pid,
				     .tid = sample->tid };
	const uint64_t key[] = { pack_pair(fresh.recording, event_kind),
				 pack_pair((uint32_t)fresh.pid, (uint32_t)fresh.tid),
				 fresh.has_ids };
	uint32_t number = key_table_add(&tracks->keys, &key);
	struct track *track;

	if (number == KEY_NONE ||
	    (number == tracks->tracks.count && !array_append(&tracks->tracks, fresh)))
		return NULL;
	track = &tracks->tracks.items[number];
	return string_table_keep(&tracks->comms, &track->comm, sample->comm) ? track : NULL;
}

static bool add_sample(struct sample_tracks *tracks, const struct pebt_sample *sample,
		       uint32_t event_kind)
{
	struct sampled_stacks *stacks = &tracks->stacks;
	uint64_t origin =
		catalog_recording(stacks->ips.identities->catalog, sample->recording)->time_origin;
	struct track *track = track_of(tracks, sample, event_kind);
	struct timed_sample timed = { .time = sample->time - min_u64(origin, sample->time),
				      .events = sample_weight(sample) };

	if (!track)
		return false;
	tracks->has_readings |= sample->counter_count > 1;
	if (sample_is_context(sample)) {
		/* It has no time, so it is put after the one before, as if an event took 1 ns. */
		timed.time = track->context_events;
		track->context_events = saturating_add(track->context_events, timed.events);
		tracks->contexts++;
	}
	timed.stack = sampled_stacks_add(stacks, sample, event_kind, timed.events);
	return timed.stack != KEY_NONE && array_append(&track->samples, timed);
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct sample_tracks *tracks = context;

	if (sample_is_context(sample))
		return add_sample(tracks, sample, event_kind) ? 0 : error_no_memory(err);
	if (event_has_every_branch(identities_event(tracks->stacks.ips.identities, event_kind)))
		tracks->of_every_branch++;
	else if (!(sample->has & PEBT_HAS_IP))
		tracks->stacks.without_ip++;
	else if (!(sample->has & PEBT_HAS_TIME))
		tracks->without_time++;
	else if (!add_sample(tracks, sample, event_kind))
		return error_no_memory(err);
	return 0;
}

int sample_tracks_join(struct sample_tracks *tracks, struct pebt_query *query,
		       struct pebt_error *err)
{
	tracks->stacks.ips = (struct sampled_ips){ .symbolizer = query_symbolizer(query),
						   .identities = query_identities(query) };
	return pebt_query_add(query,
			      &(struct pebt_analysis){ .size = sizeof(struct pebt_analysis),
						       .context = tracks,
						       .take_sample = take_sample },
			      err);
}

static int compare_samples(const void *a_item, const void *b_item)
{
	const struct timed_sample *a = a_item, *b = b_item;

	return a->time != b->time     ? compare_u64(a->time, b->time)
	       : a->stack != b->stack ? compare_u64(a->stack, b->stack)
				      : compare_u64(a->events, b->events);
}

static int compare_tracks(const void *a_item, const void *b_item)
{
	const struct track *a = a_item, *b = b_item;
	int order = compare_u64(pack_pair(a->recording, (uint32_t)a->pid),
				pack_pair(b->recording, (uint32_t)b->pid));

	if (!order)
		order = a->has_ids - b->has_ids;
	return order ? order
		     : compare_u64(pack_pair((uint32_t)a->tid, a->event_kind),
				   pack_pair((uint32_t)b->tid, b->event_kind));
}

static void finish_track(struct sample_tracks *tracks, struct track *track)
{
	const struct sampled_stacks *stacks = &tracks->stacks;
	bool is_sorted = true;
	size_t kept = 0;

	array_each (sample, &track->samples) {
		if (!any_leaf(stacks, sample->stack))
			continue;
		is_sorted &= !kept || track->samples.items[kept - 1].time <= sample->time;
		track->samples.items[kept++] = *sample;
	}
	track->samples.count = kept;
	tracks->used += kept;
	if (!is_sorted)
		array_sort(&track->samples, compare_samples);
}

bool sample_tracks_finish(struct sample_tracks *tracks)
{
	size_t kept = 0;

	if (!sampled_stacks_group(&tracks->stacks, CODE_BY_FUNCTION))
		return false;
	array_each (track, &tracks->tracks) {
		finish_track(tracks, track);
		if (track->samples.count)
			tracks->tracks.items[kept++] = *track;
		else
			array_free(&track->samples);
	}
	tracks->tracks.count = kept;
	array_sort(&tracks->tracks, compare_tracks);
	return true;
}

void sample_tracks_free(struct sample_tracks *tracks)
{
	array_each (track, &tracks->tracks)
		array_free(&track->samples);
	array_free(&tracks->tracks);
	sampled_stacks_free(&tracks->stacks);
	key_table_free(&tracks->keys);
	string_table_free(&tracks->comms);
}
