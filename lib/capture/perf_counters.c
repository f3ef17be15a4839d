/* SPDX-License-Identifier: MIT */
#include "capture/perf_counters.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/kernel_maps.h"
#include "capture/perf_attr.h"
#include "capture/system_files.h"
#include "model/events.h"

enum {
	DRAIN_INTERVAL_NS = 100 * NS_PER_MS
};

int list_cpus(const char *list, u32_array *cpus, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	bool ok;

	if (!list)
		list = read_system_file(&storage, "/sys/devices/system/cpu/online");
	ok = list && parse_cpu_list(list, cpus) && cpus->count;
	buffer_free(&storage);
	return ok ? 0 : error_set(err, PEBT_EUNSUPPORTED, "/sys does not list this machine's CPUs");
}

int perf_counters_init(struct perf_counters *set, struct target target, struct child *child,
		       struct ingest *ingest, struct pebt_error *err)
{
	struct running_thread only = { .tid = target.is_everything ? -1 : child->pid };
	int ret;

	*set = (struct perf_counters){ child, ingest, target };
	ret = perf_stream_init(&set->stream, "the kernel's buffer", ingest, err);
	if (ret < 0)
		return ret;
	/* The first is for child_poll()'s own use. */
	if (!array_extend(&set->polls, 1) ||
	    !(target.pid ? running_list_threads(target.pid, &set->threads)
			 : array_append(&set->threads, only)))
		return error_no_memory(err);
	return set->threads.count ? 0
				  : error_set(err, PEBT_EINVAL, "process %d has ended", target.pid);
}

static int open_counter(const struct perf_event_attr *attr, pid_t pid, uint32_t cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_counters_try(const struct perf_counters *set, const struct perf_event_attr *attr,
		      uint32_t cpu)
{
	int fd = open_counter(attr, set->target.pid ? set->target.pid : set->threads.items->tid,
			      cpu);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

bool perf_counters_also_poll(struct perf_counters *set, int fd)
{
	return array_append(&set->polls, ((struct pollfd){ .fd = fd, .events = POLLIN }));
}

/* A CPU's first counter owns its ring. */
static int connect_to_ring(struct perf_counters *set, int fd, uint32_t cpu, struct pebt_error *err)
{
	struct perf_ring *ring;
	int ret;

	if (!array_extend(&set->rings, cpu + 1))
		return error_no_memory(err);
	ring = &set->rings.items[cpu];
	if (ring->control)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0
			       ? error_errno(err, "cannot share perf's buffer")
			       : 0;
	ret = perf_ring_map(ring, fd, err);
	if (ret < 0)
		return ret;
	perf_ring_read_clock(ring, &set->ingest->description.cpu);
	return perf_counters_also_poll(set, fd) ? 0 : error_no_memory(err);
}

static int add_counter(struct perf_counters *set, const struct perf_event_attr *attr,
		       uint32_t event, pid_t tid, uint32_t cpu, struct pebt_error *err)
{
	uint64_t id;
	int fd;

	if (!array_reserve(&set->counters, set->counters.count + 1))
		return error_no_memory(err);
	fd = open_counter(attr, tid, cpu);
	/* A thread may have ended since it was listed, and a CPU may be offline. */
	if (fd < 0)
		return errno == ESRCH || errno == ENODEV
			       ? 0
			       : error_errno(err, "perf_event_open fails on CPU %" PRIu32, cpu);
	set->counters.items[set->counters.count++] = (struct counter){ fd, event };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return error_errno(err, "cannot get a counter's id");
	if (!perf_events_add_id(&set->stream.events, id, event))
		return error_no_memory(err);
	return connect_to_ring(set, fd, cpu, err);
}

int perf_counters_describe(struct perf_counters *set, const struct perf_event_attr *attr,
			   struct pebt_error *err)
{
	set->needs_kernel_maps |= !attr->exclude_kernel;
	return perf_events_add(&set->stream.events, cursor_over(attr, attr->size),
			       &set->ingest->description, err);
}

int perf_counters_add(struct perf_counters *set, const struct perf_event_attr *attr,
		      const u32_array *cpus, struct pebt_error *err)
{
	int event = perf_counters_describe(set, attr, err), ret = event;

	for (size_t thread = 0; thread < set->threads.count; thread++)
		for (size_t i = 0; i < cpus->count && ret >= 0; i++)
			ret = add_counter(set, attr, (uint32_t)event,
					  set->threads.items[thread].tid, cpus->items[i], err);
	return ret < 0 ? ret : event;
}

struct sideband_trial {
	const struct perf_counters *set;
	uint32_t cpu;
};

static int try_sideband(const struct perf_event_attr *attr, void *context)
{
	const struct sideband_trial *trial = context;

	return perf_counters_try(trial->set, attr, trial->cpu);
}

/* A process may map something on a CPU that is offline now, so all that are present are watched. */
int perf_counters_add_sideband(struct perf_counters *set, struct pebt_error *err)
{
	static const struct event_spec dummy = { "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
						 PEBT_COUNTS_USER };
	const struct sampling sampling = { set->target, .period = 1 };
	u32_array online = { 0 }, present = { 0 };
	struct buffer storage = { 0 };
	struct perf_event_attr attr = { 0 };
	int ret = list_cpus(NULL, &online, err);

	if (ret == 0)
		ret = list_cpus(read_system_file(&storage, "/sys/devices/system/cpu/present"),
				&present, err);
	if (ret == 0)
		ret = perf_attr_negotiate(
			&dummy, &sampling, 0,
			(struct attr_trial){ try_sideband,
					     &(struct sideband_trial){ set, online.items[0] } },
			&attr, err);
	perf_attr_add_sideband(&attr);
	if (ret == 0)
		ret = perf_counters_add(set, &attr, &present, err);
	array_free(&online);
	array_free(&present);
	buffer_free(&storage);
	return ret < 0 ? ret : 0;
}

static void control_all(const struct perf_counters *set, unsigned long request)
{
	for (size_t i = 0; i < set->counters.count; i++)
		ioctl(set->counters.items[i].fd, request, 0);
}

/* /proc is read once the counters run, so that no mapping falls between the two. */
int perf_counters_start(struct perf_counters *set, struct pebt_error *err)
{
	running_list threads = { 0 };
	int ret = set->needs_kernel_maps ? kernel_maps_ingest(set->ingest, err) : 0;

	set->has_started = true;
	if (ret < 0 || target_is_command(set->target))
		return ret;
	control_all(set, PERF_EVENT_IOC_ENABLE);
	ret = running_list_threads(set->target.pid, &threads)
		      ? running_ingest(&threads, set->ingest, err)
		      : error_no_memory(err);
	array_free(&threads);
	return ret;
}

static int drain(struct perf_counters *set, struct other_buffers others, struct pebt_error *err)
{
	int ret = 0;

	for (size_t cpu = 0; cpu < set->rings.count && ret == 0; cpu++)
		if (set->rings.items[cpu].control)
			ret = perf_ring_drain(&set->rings.items[cpu], &set->stream, err);
	if (ret == 0 && others.drain)
		ret = others.drain(others.context, err);
	return ret < 0 ? ret : perf_stream_end_round(&set->stream, err);
}

int perf_counters_run(struct perf_counters *set, struct other_buffers others, uint64_t duration_ns,
		      struct pebt_error *err)
{
	uint64_t end = clock_now(CLOCK_MONOTONIC) + duration_ns;
	int ret = 0;

	while (duration_ns && ret == 0 && !set->child->ended && clock_now(CLOCK_MONOTONIC) < end) {
		child_poll(set->child, set->polls.items, set->polls.count,
			   others.interval_ns ? others.interval_ns : DRAIN_INTERVAL_NS);
		child_check(set->child);
		/* A counter whose threads are gone would be ready for ever. */
		for (size_t i = 1; i < set->polls.count; i++)
			if (set->polls.items[i].revents & (POLLHUP | POLLERR))
				set->polls.items[i].fd = -1;
		ret = drain(set, others, err);
	}
	return ret;
}

static int ingest_total(struct perf_counters *set, uint32_t event, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *total = sideband_draft_start(&draft, PEBT_TOTAL);
	uint64_t lost = 0;
	int ret;

	total->has = PEBT_HAS_EVENT;
	total->event = event;
	for (size_t i = 0; i < set->counters.count; i++) {
		struct {
			uint64_t count, enabled, running, lost;
		} values = { 0 };

		if (set->counters.items[i].event != event ||
		    read(set->counters.items[i].fd, &values, sizeof(values)) <= 0)
			continue;
		total->count += values.count;
		total->time_enabled = max_u64(total->time_enabled, values.enabled);
		total->time_running += values.running;
		lost += values.lost;
	}
	ret = ingest_sideband(set->ingest, &draft, err);
	return ret < 0 ? ret : perf_stream_add_loss_total(&set->stream, event, lost, err);
}

int perf_counters_finish(struct perf_counters *set, struct other_buffers others,
			 struct pebt_error *err)
{
	int ret;

	control_all(set, PERF_EVENT_IOC_DISABLE);
	ret = drain(set, others, err);
	if (ret == 0)
		ret = perf_stream_drain(&set->stream, err);
	for (size_t i = 0; i < set->counters.count && ret == 0; i++)
		if (!i || set->counters.items[i].event != set->counters.items[i - 1].event)
			ret = ingest_total(set, set->counters.items[i].event, err);
	return ret;
}

void perf_counters_free(struct perf_counters *set)
{
	for (size_t cpu = 0; cpu < set->rings.count; cpu++)
		perf_ring_unmap(&set->rings.items[cpu]);
	for (size_t i = 0; i < set->counters.count; i++)
		close(set->counters.items[i].fd);
	array_free(&set->threads);
	array_free(&set->rings);
	array_free(&set->counters);
	array_free(&set->polls);
	perf_stream_free(&set->stream);
}
