/* SPDX-License-Identifier: MIT */
/* Empties the kernel's buffers on a thread of its own, so that they never wait for the trace. */
#ifndef CAPTURE_PERF_DRAINER_H
#define CAPTURE_PERF_DRAINER_H

#include <pebt/error.h>
#include <poll.h>
#include <pthread.h>

#include "base/array.h"
#include "base/buffer.h"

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

/* Swaps the backlog for an emptied buffer. Once the thread has stopped, it collects first. */
void drainer_take(struct drainer *drainer, struct buffer *taken);

/* It does nothing to a drainer that is not running. */
void drainer_stop(struct drainer *drainer);

void drainer_free(struct drainer *drainer);

#endif
