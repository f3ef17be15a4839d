/* SPDX-License-Identifier: MIT */
/* What every source of samples offers, and what it is given. */
#ifndef CAPTURE_SOURCE_H
#define CAPTURE_SOURCE_H

#include "capture/child.h"
#include "capture/event_spec.h"
#include "decode/simple_pebs.h"
#include "import/ingest.h"

/* With neither, it is the command. */
struct target {
	pid_t pid; /* a running process, with its descendants */
	bool is_everything;
};

struct sampling {
	struct target target;
	const struct event_spec *events; /* none for the source's own choice */
	size_t event_count;
	uint64_t period, frequency; /* at most one is set */
	bool branches, memory, registers;
	const char *device; /* NULL for the module's usual one */
	enum simple_pebs_driver driver;
};

static inline bool target_is_command(struct target target)
{
	return !target.pid && !target.is_everything;
}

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

source_opener device_source_open, perf_source_open, simple_pebs_source_open, step_source_open;

#endif
