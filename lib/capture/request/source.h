/* SPDX-License-Identifier: MIT */
/* What every source of samples offers. */
#ifndef CAPTURE_REQUEST_SOURCE_H
#define CAPTURE_REQUEST_SOURCE_H

#include "capture/request/sampling.h"
#include "capture/system/child.h"
#include "import/ingest.h"

/* The first member of each source's own struct. */
struct source {
	/* Called once the trace is open, and before the command is released. */
	int (*start)(struct source *source, struct pebt_error *err);

	/* Ingests what has gathered, without waiting. Sampling goes on between the calls. */
	int (*take)(struct source *source, struct pebt_error *err);

	/* Lets go of the processes, and ingests what is left. */
	int (*finish)(struct source *source, struct pebt_error *err);

	/* Lets go of them if that was not done, and frees the source. */
	void (*close)(struct source *source);

	int fd;               /* readable when there is something to take; or -1 */
	uint64_t interval_ns; /* the longest wait between two takes; 0 for the usual */
	bool tells_of_exits;  /* so the recorder counts the processes that outlive it */
};

/*
 * Attaches to the target, and adds its events to the description. The command has not been
 * released, and the writer must not be used yet. A failure is -PEBT_EINVAL if the request is wrong
 * for any source; else its text says what this one lacks.
 */
typedef int source_opener(const struct sampling *sampling, struct child *child,
			  struct ingest *ingest, struct source **source, struct pebt_error *err);

source_opener device_source_open, perf_source_open, simple_pebs_source_open, step_source_open;

bool step_source_is_built(void);

#endif
