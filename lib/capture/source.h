/* SPDX-License-Identifier: MIT */
/* What every source of samples offers, and what it is given. */
#ifndef CAPTURE_SOURCE_H
#define CAPTURE_SOURCE_H

#include "capture/child.h"
#include "capture/event_spec.h"
#include "import/ingest.h"

struct sampling {
	const struct event_spec *events; /* none for the source's own choice */
	size_t event_count;
	uint64_t period, frequency; /* at most one is set */
	bool branches;
};

/* The first member of each source's own struct. */
struct source {
	/* Takes samples for about this long, or until the child ends. */
	int (*run)(struct source *source, uint64_t duration_ns, struct pebt_error *err);

	/* Lets go of the processes, and ingests what is left. */
	int (*finish)(struct source *source, struct pebt_error *err);

	/* Lets go of them if that was not done, and frees the source. */
	void (*close)(struct source *source);
};

/*
 * Attaches to a child that has not been released, and adds its events to the description. It must
 * not use the writer yet. A failure's text says what the machine lacks.
 */
typedef int source_opener(const struct sampling *sampling, struct child *child,
			  struct ingest *ingest, struct source **source, struct pebt_error *err);

source_opener perf_source_open, step_source_open;

#endif
