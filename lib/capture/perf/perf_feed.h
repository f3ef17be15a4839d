/* SPDX-License-Identifier: MIT */
/* Carries records from perf's rings into a trace. Every source but stepping is built on it. */
#ifndef CAPTURE_PERF_PERF_FEED_H
#define CAPTURE_PERF_PERF_FEED_H

#include "capture/perf/drainer.h"
#include "capture/perf/perf_counters.h"
#include "capture/request/source.h"

/* The first member of each such source's own struct. */
struct perf_feed {
	struct source source;
	struct sampling sampling;
	struct ingest *ingest;
	struct perf_plan plan;
	struct perf_counters counters;
	struct perf_stream stream;
	struct drainer drainer;
	struct buffer taken;
	uint32_t first_event; /* the number that the plan's first event has in the trace */
	bool needs_kernel_maps, follows_threads;

	/* For a source with buffers of its own. collect_own() runs on the drainer's thread. */
	void (*collect_own)(struct perf_feed *feed, struct buffer *backlog);
	int (*digest_own)(struct perf_feed *feed, struct cursor bytes, uint32_t cpu,
			  struct pebt_error *err);
};

/* It sets `source` to the functions below. On failure too, the feed must be freed. */
int perf_feed_init(struct perf_feed *feed, const struct sampling *sampling,
		   const struct child *child, struct ingest *ingest, struct pebt_error *err);

/* Describes an event, and gives its number. */
int perf_feed_describe(struct perf_feed *feed, const struct perf_event_attr *attr, const char *name,
		       struct pebt_error *err);

/* Adds side-band to the plan, which may be empty, and describes and opens its events. */
int perf_feed_open(struct perf_feed *feed, struct pebt_error *err);

/* For collect_own(): perf's records from a ring, or bytes for digest_own(). */
void backlog_add_ring(struct buffer *backlog, struct perf_ring *ring);
void backlog_add_own(struct buffer *backlog, uint32_t cpu, const void *data, size_t size);

int perf_feed_start(struct source *source, struct pebt_error *err);

/* Stops the counters, ingests what is left, and then each event's totals. */
int perf_feed_finish(struct source *source, struct pebt_error *err);

/* It also frees the source's own struct, which starts with the feed. */
void perf_feed_close(struct source *source);

#endif
