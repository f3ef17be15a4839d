/* SPDX-License-Identifier: MIT */
/* Replays samples and mappings for a tool that tracks processes itself, as perf does. */
#ifndef EXPORT_REPLAY_H
#define EXPORT_REPLAY_H

#include "model/draft.h"
#include "model/processes.h"
#include "query/query.h"

/* The callbacks of one export format. They return false to stop, once the output has failed. */
struct replay_target {
	bool (*put_sample)(void *context, const struct pebt_sample *sample);
	bool (*put_sideband)(void *context, const struct pebt_sideband *record);

	/* Before each batch, with its first sample if it has any. It may be NULL. */
	bool (*begin_batch)(void *context, const struct pebt_sample *first, bool is_new_recording);
	void *context;

	bool takes_sideband; /* as recorded; else it gets only the mappings that the samples need */
	bool has_one_process; /* the tool gets no pids, and uses an object's latest mapping */
};

/*
 * Runs the query, and gives its records in their stored order. Wherever the tool's process table
 * would give a sample the wrong comm or mappings, a record that corrects the table comes first.
 */
int replay_inputs(struct pebt_query *query, const struct replay_target *target,
		  struct pebt_error *err);

/* The path of a mapping record, to which perf appends a kernel's anchor. */
void put_mapped_path(struct buffer *out, const struct pebt_object *object);

#endif
