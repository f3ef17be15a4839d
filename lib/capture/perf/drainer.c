/* SPDX-License-Identifier: MIT */
/* Empties the kernel's buffers on a thread of its own, so that they never wait for the trace. */
#include "capture/perf/perf_feed.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"

enum {
	/*
	 * Past this much backlog the rings are left to overflow, and the kernel counts the losses.
	 */
	MAX_BACKLOG = 128 << 20,
	UNWATCHED_INTERVAL_MS = 10,
};

bool drainer_watch(struct drainer *drainer, int fd)
{
	return array_append(&drainer->polls, ((struct pollfd){ .fd = fd, .events = POLLIN }));
}

/* Gives false if there was no room. */
static bool collect(struct drainer *drainer)
{
	bool has_room;

	pthread_mutex_lock(&drainer->lock);
	has_room = drainer->backlog.size < MAX_BACKLOG;
	if (has_room)
		drainer->collect(drainer->context, &drainer->backlog);
	pthread_mutex_unlock(&drainer->lock);
	return has_room;
}

static void *run(void *context)
{
	struct drainer *drainer = context;
	struct pollfd *polls = drainer->polls.items, *stop = &polls[drainer->polls.count - 1];
	uint64_t interval_ms = drainer->interval_ns / NS_PER_MS;

	while (!stop->revents) {
		if (collect(drainer))
			poll(polls, drainer->polls.count, (int)interval_ms);
		else
			poll(stop, 1, UNWATCHED_INTERVAL_MS);
		/*
		 * A counter whose threads have ended polls as ready for ever, so it is no longer
		 * polled. Its ring is still read, since other counters may share it.
		 */
		for (struct pollfd *each = polls; each < stop; each++) {
			if (each->revents & (POLLHUP | POLLERR)) {
				each->fd = -1;
				interval_ms = min_u64(interval_ms, UNWATCHED_INTERVAL_MS);
			}
		}
	}
	return NULL;
}

int drainer_start(struct drainer *drainer, struct pebt_error *err)
{
	int stop = eventfd(0, EFD_CLOEXEC);

	pthread_mutex_init(&drainer->lock, NULL);
	if (stop >= 0 && drainer_watch(drainer, stop)) {
		errno = pthread_create(&drainer->thread, NULL, run, drainer);
		drainer->is_running = !errno;
	}
	if (drainer->is_running)
		return 0;
	error_format_errno(err, "cannot start a thread to read the kernel's buffers");
	if (stop >= 0)
		close(stop);
	return -PEBT_EIO;
}

void drainer_take(struct drainer *drainer, bool collects, struct buffer *taken)
{
	struct buffer empty;

	buffer_clear(taken);
	empty = *taken;
	pthread_mutex_lock(&drainer->lock);
	if (collects || !drainer->is_running)
		drainer->collect(drainer->context, &drainer->backlog);
	*taken = drainer->backlog;
	drainer->backlog = empty;
	pthread_mutex_unlock(&drainer->lock);
}

void drainer_stop(struct drainer *drainer)
{
	int stop;

	if (!drainer->is_running)
		return;
	stop = drainer->polls.items[drainer->polls.count - 1].fd;
	eventfd_write(stop, 1);
	pthread_join(drainer->thread, NULL);
	close(stop);
	drainer->is_running = false;
}

void drainer_free(struct drainer *drainer)
{
	drainer_stop(drainer);
	array_free(&drainer->polls);
	buffer_free(&drainer->backlog);
}
