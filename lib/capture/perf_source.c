/* SPDX-License-Identifier: MIT */
/* Samples through perf_event_open: one counter for each event and CPU, inherited by children. */
#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/kernel_maps.h"
#include "capture/machine.h"
#include "capture/perf_attr.h"
#include "capture/perf_ring.h"
#include "capture/system_files.h"
#include "model/cpu_models.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	DRAIN_INTERVAL_NS = 100 * NS_PER_MS,
};

struct counter {
	int fd;
	uint32_t event;
};

struct perf_source {
	struct source source;
	struct child *child;
	struct ingest *ingest;
	struct sampling sampling;
	struct perf_stream stream;
	ARRAY(struct counter) counters;
	ARRAY(struct perf_ring) rings; /* by CPU */
	ARRAY(struct pollfd) polls;
	bool needs_kernel_maps;
};

/* The CPUs of one core type, or all of them. */
struct cpu_group {
	const char *core_type;
	uint32_t pmu;
	u32_array cpus;
	pid_t pid;
};

static int open_counter(const struct perf_event_attr *attr, pid_t pid, uint32_t cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int try_attr(const struct perf_event_attr *attr, void *context)
{
	const struct cpu_group *group = context;
	int fd = open_counter(attr, group->pid, group->cpus.items[0]);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

/* A CPU's first counter owns its ring. */
static int connect_to_ring(struct perf_source *perf, int fd, uint32_t cpu, struct pebt_error *err)
{
	struct perf_ring *ring;
	int ret;

	if (!array_extend(&perf->rings, cpu + 1))
		return error_no_memory(err);
	ring = &perf->rings.items[cpu];
	if (ring->control)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0
			       ? error_errno(err, "cannot share perf's buffer")
			       : 0;
	ret = perf_ring_map(ring, fd, err);
	if (ret < 0)
		return ret;
	perf_ring_read_clock(ring, &perf->ingest->description.cpu);
	return array_append(&perf->polls, ((struct pollfd){ .fd = fd, .events = POLLIN }))
		       ? 0
		       : error_no_memory(err);
}

static int add_counter(struct perf_source *perf, const struct perf_event_attr *attr, uint32_t event,
		       uint32_t cpu, struct pebt_error *err)
{
	uint64_t id;
	int fd;

	if (!array_reserve(&perf->counters, perf->counters.count + 1))
		return error_no_memory(err);
	fd = open_counter(attr, perf->child->pid, cpu);
	if (fd < 0)
		return error_errno(err, "perf_event_open fails on CPU %" PRIu32, cpu);
	perf->counters.items[perf->counters.count++] = (struct counter){ fd, event };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return error_errno(err, "cannot get a counter's id");
	if (!perf_events_add_id(&perf->stream.events, id, event))
		return error_no_memory(err);
	return connect_to_ring(perf, fd, cpu, err);
}

static int add_event(struct perf_source *perf, const struct event_spec *spec,
		     struct cpu_group *group, struct pebt_error *err)
{
	struct description *description = &perf->ingest->description;
	struct perf_event_attr attr;
	uint32_t event;
	int ret = perf_attr_negotiate(spec, &perf->sampling, group->pmu,
				      (struct attr_trial){ try_attr, group }, &attr, err);

	if (ret < 0)
		return ret;
	/* The first event also reports the side-band. */
	if (spec == perf->sampling.events)
		attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
	ret = perf_events_add(&perf->stream.events, cursor_over(&attr, sizeof(attr)), description,
			      err);
	if (ret < 0)
		return ret;
	event = (uint32_t)ret;
	description->events.items[event]->name =
		perf_attr_name(spec, &attr, group->core_type, &description->arena);
	description->events.items[event]->core_type = group->core_type;
	perf->needs_kernel_maps |= !attr.exclude_kernel;
	/*
	 * A hypervisor may hide what the model has, so only a working precise event vouches for it.
	 */
	if (attr.precise_ip)
		cpu_infer_facts(&description->cpu);
	for (size_t i = 0; i < group->cpus.count && ret >= 0; i++)
		ret = add_counter(perf, &attr, event, group->cpus.items[i], err);
	return ret < 0 ? ret : 0;
}

/* `type` is NULL for all the CPUs. */
static int add_event_on(struct perf_source *perf, const struct event_spec *spec,
			const struct pebt_core_type *type, struct pebt_error *err)
{
	struct cpu_group group = { .core_type = type ? type->name : NULL, .pid = perf->child->pid };
	struct buffer storage = { 0 };
	const char *cpus =
		type ? type->cpus : read_system_file(&storage, "/sys/devices/system/cpu/online");
	int64_t pmu = 0;
	int ret;

	if (type)
		read_system_number(&pmu, PMU_DIRECTORY "/%s/type", type->name);
	group.pmu = (uint32_t)pmu;
	if (cpus && parse_cpu_list(cpus, &group.cpus) && group.cpus.count)
		ret = add_event(perf, spec, &group, err);
	else
		ret = error_set(err, PEBT_EUNSUPPORTED, "/sys does not list this machine's CPUs");
	array_free(&group.cpus);
	buffer_free(&storage);
	return ret;
}

static int add_events(struct perf_source *perf, struct pebt_error *err)
{
	const struct description *description = &perf->ingest->description;
	int ret = 0;

	for (size_t i = 0; i < perf->sampling.event_count && ret == 0; i++) {
		const struct event_spec *spec = &perf->sampling.events[i];
		size_t types = spec->type == PERF_TYPE_SOFTWARE ? 0 : description->core_types.count;

		if (!types)
			ret = add_event_on(perf, spec, NULL, err);
		for (size_t type = 0; type < types && ret == 0; type++)
			ret = add_event_on(perf, spec, description->core_types.items[type], err);
	}
	return ret;
}

static int drain_rings(struct perf_source *perf, struct pebt_error *err)
{
	int ret = 0;

	for (size_t cpu = 0; cpu < perf->rings.count && ret == 0; cpu++)
		if (perf->rings.items[cpu].control)
			ret = perf_ring_drain(&perf->rings.items[cpu], &perf->stream, err);
	return ret < 0 ? ret : perf_stream_end_round(&perf->stream, err);
}

static int run(struct source *source, uint64_t duration_ns, struct pebt_error *err)
{
	struct perf_source *perf = (struct perf_source *)source;
	uint64_t end = clock_now(CLOCK_MONOTONIC) + duration_ns;
	int ret = perf->needs_kernel_maps ? kernel_maps_ingest(perf->ingest, err) : 0;

	perf->needs_kernel_maps = false;
	while (duration_ns && ret == 0 && !perf->child->ended && clock_now(CLOCK_MONOTONIC) < end) {
		child_poll(perf->child, perf->polls.items, perf->polls.count, DRAIN_INTERVAL_NS);
		child_check(perf->child);
		/* A counter whose threads are gone would be ready for ever. */
		for (size_t i = 1; i < perf->polls.count; i++)
			if (perf->polls.items[i].revents & (POLLHUP | POLLERR))
				perf->polls.items[i].fd = -1;
		ret = drain_rings(perf, err);
	}
	return ret;
}

static int ingest_total(struct perf_source *perf, uint32_t event, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *total = sideband_draft_start(&draft, PEBT_TOTAL);
	uint64_t lost = 0;
	int ret;

	total->has = PEBT_HAS_EVENT;
	total->event = event;
	for (size_t i = 0; i < perf->counters.count; i++) {
		struct {
			uint64_t count, enabled, running, lost;
		} values = { 0 };

		if (perf->counters.items[i].event != event ||
		    read(perf->counters.items[i].fd, &values, sizeof(values)) <= 0)
			continue;
		total->count += values.count;
		total->time_enabled = max_u64(total->time_enabled, values.enabled);
		total->time_running += values.running;
		lost += values.lost;
	}
	ret = ingest_sideband(perf->ingest, &draft, err);
	return ret < 0 ? ret : perf_stream_add_loss_total(&perf->stream, event, lost, err);
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct perf_source *perf = (struct perf_source *)source;
	int ret;

	for (size_t i = 0; i < perf->counters.count; i++)
		ioctl(perf->counters.items[i].fd, PERF_EVENT_IOC_DISABLE, 0);
	ret = drain_rings(perf, err);
	if (ret == 0)
		ret = perf_stream_drain(&perf->stream, err);
	for (uint32_t event = 0; event < perf->stream.events.layouts.count && ret == 0; event++)
		ret = ingest_total(perf, event, err);
	return ret;
}

static void close_source(struct source *source)
{
	struct perf_source *perf = (struct perf_source *)source;

	for (size_t cpu = 0; cpu < perf->rings.count; cpu++)
		perf_ring_unmap(&perf->rings.items[cpu]);
	for (size_t i = 0; i < perf->counters.count; i++)
		close(perf->counters.items[i].fd);
	array_free(&perf->rings);
	array_free(&perf->counters);
	array_free(&perf->polls);
	perf_stream_free(&perf->stream);
	free(perf);
}

static int choose_rate(struct sampling *sampling, struct pebt_error *err)
{
	int64_t most;

	if (!read_system_number(&most, "/proc/sys/kernel/perf_event_max_sample_rate") || most <= 0)
		most = INT64_MAX;
	if (sampling->frequency > (uint64_t)most)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "kernel.perf_event_max_sample_rate allows only %" PRId64 " Hz",
				 most);
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = min_u64(DEFAULT_FREQUENCY, (uint64_t)most);
	return 0;
}

int perf_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	static const struct event_spec cycles = { "cycles", PERF_TYPE_HARDWARE,
						  PERF_COUNT_HW_CPU_CYCLES, 0, -1 };
	struct perf_source *perf = calloc(1, sizeof(*perf));
	int ret;

	if (!perf)
		return error_no_memory(err);
	*perf = (struct perf_source){
		{ run, finish, close_source }, child, ingest, .sampling = *sampling
	};
	if (!sampling->event_count) {
		perf->sampling.events = &cycles;
		perf->sampling.event_count = 1;
	}
	ingest->description.recording.source = "perf";
	ret = perf_stream_init(&perf->stream, "perf's buffer", ingest, err);
	if (ret == 0)
		ret = array_extend(&perf->polls, 1) ? choose_rate(&perf->sampling, err)
						    : error_no_memory(err);
	if (ret == 0)
		ret = add_events(perf, err);
	if (ret < 0)
		close_source(&perf->source);
	else
		*source = &perf->source;
	return ret;
}
