/* SPDX-License-Identifier: MIT */
/* Carries records from perf's rings into a trace. Every source but stepping is built on it. */
#ifndef CAPTURE_PERF_PERF_FEED_H
#define CAPTURE_PERF_PERF_FEED_H

#include <pebt/error.h>
#include <poll.h>
#include <pthread.h>

#include "base/array.h"
#include "base/buffer.h"
#include "capture/perf/perf_counters.h"
#include "capture/perf/waits.h"
#include "capture/request/source.h"

/* The caller sets collect, context and interval_ns, and leaves the rest zero. */
struct drainer {
	/* Appends what the buffers hold. */
	void (*collect)(void *context, struct buffer *backlog);
	void *context;
	uint64_t interval_ns; /* the longest that they may wait */

	ARRAY(struct pollfd) polls; /* the last one stops the thread */
	struct buffer backlog;
	pthread_mutex_t lock;
	pthread_t thread;
	bool is_running;
};

/* A descriptor that is readable when a buffer is filling up. False when memory runs out. */
bool drainer_watch(struct drainer *drainer, int fd);

int drainer_start(struct drainer *drainer, struct pebt_error *err);

/* Swaps the backlog for an emptied buffer. It collects first if asked to, or if the thread has
 * stopped. */
void drainer_take(struct drainer *drainer, bool collects, struct buffer *taken);

/* It does nothing to a drainer that is not running. */
void drainer_stop(struct drainer *drainer);

void drainer_free(struct drainer *drainer);

/* The first member of each such source's own struct. */
struct perf_feed {
	struct source source;
	struct sampling sampling;
	struct ingest *ingest;
	struct perf_plan plan;
	struct perf_counters counters;
	struct perf_stream stream;
	struct drainer drainer;
	struct waits waits; /* its stream is NULL unless they are recorded */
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
