/* SPDX-License-Identifier: MIT */
/* Every sample with its time and its stack, by thread and event. It grows with the samples. */
#ifndef ANALYSIS_SAMPLES_TRACKS_H
#define ANALYSIS_SAMPLES_TRACKS_H

#include "base/string_table.h"
#include "program/stacks/sampled_stacks.h"

struct timed_sample {
	uint64_t time; /* in ns from the start of its recording */
	uint64_t events;
	uint32_t stack;
};

/* The samples of one event in one thread. */
struct track {
	uint32_t recording, event_kind;
	bool has_ids;
	int32_t pid, tid;
	const char *comm; /* at its last sample that has one, or NULL */
	ARRAY(struct timed_sample) samples;
	uint64_t context_events;
};

/* Zeroed, it is empty. */
struct sample_tracks {
	struct sampled_stacks stacks; /* of these samples alone */
	ARRAY(struct track) tracks;

	/* Numbers of samples. */
	uint64_t used, without_time, contexts;
	uint64_t of_every_branch; /* which are timed in bulk, if at all */
	bool has_readings;        /* of other events, which get no tracks */

	struct key_table keys;
	struct string_table comms;
};

/* Adds it to the query as an analysis. It must not move afterwards. */
int sample_tracks_join(struct sample_tracks *tracks, struct pebt_query *query,
		       struct pebt_error *err);

/*
 * After the query has run, groups the stacks by function, drops what the selection hides, and sorts
 * the tracks by process and thread, and their samples by time. False when memory runs out.
 */
bool sample_tracks_finish(struct sample_tracks *tracks);

void sample_tracks_free(struct sample_tracks *tracks);

#endif
