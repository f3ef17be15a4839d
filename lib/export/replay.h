/* SPDX-License-Identifier: MIT */
/* Goes through the samples for a reader that keeps its own table of processes, as perf does. */
#ifndef EXPORT_REPLAY_H
#define EXPORT_REPLAY_H

#include "model/draft.h"
#include "model/processes.h"
#include "query/pass/inputs.h"

/* A format's part. Its functions give false to stop, once its output has failed. */
struct replay_target {
	bool (*put_sample)(void *context, const struct pebt_sample *sample);
	bool (*put_sideband)(void *context, const struct pebt_sideband *record);

	/* Before each batch, with its first sample if it has any. It may be NULL. */
	bool (*begin_batch)(void *context, const struct pebt_sample *first, bool is_new_recording);
	void *context;

	bool takes_sideband; /* as recorded; else it gets only the mappings that the samples need */
	bool has_one_process; /* it is told no pids, and goes by an object's latest mapping */
};

/*
 * Reads all of `inputs` once, in their stored order. Wherever the reader's table would not give a
 * sample its own name and mappings, a record that mends that comes first.
 */
int replay_inputs(struct inputs *inputs, const struct replay_target *target,
		  struct pebt_error *err);

/* The path of a mapping record, to which perf appends a kernel's anchor. */
void put_mapped_path(struct buffer *out, const struct pebt_object *object);

#endif
