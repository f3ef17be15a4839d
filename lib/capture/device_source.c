/* SPDX-License-Identifier: MIT */
/* Drains the kernel module's rings. The module has no side-band, so that comes from perf. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/device_cpu.h"
#include "capture/perf_attr.h"
#include "capture/perf_counters.h"

enum {
	RING_SIZE = 1 << 21
};

struct device_source {
	struct source source;
	struct sampling sampling;
	struct perf_counters set;
	const char *path;
	int fd;
	int refusal; /* the errno of the last configuration */
	ARRAY(struct perf_ring) rings;
};

static int try_config(const struct perf_event_attr *attr, void *context)
{
	struct device_source *device = context;
	struct target target = device->sampling.target;
	struct pebt_device_config config = {
		.size = sizeof(config),
		.flags = (attr->exclude_user ? 0U : PEBT_CONFIG_USER) |
			 (attr->exclude_kernel ? 0U : PEBT_CONFIG_KERNEL) |
			 (attr->freq ? PEBT_CONFIG_FREQUENCY : 0U) |
			 (attr->enable_on_exec ? PEBT_CONFIG_START_ON_EXEC : 0U) |
			 (device->sampling.memory ? PEBT_CONFIG_MEMORY : 0U),
		.pid = target_is_command(target) ? device->set.child->pid : target.pid,
		.type = attr->type,
		.precision = attr->precise_ip,
		.config = attr->config,
		.period = attr->sample_period,
		.branch_filter = attr->branch_sample_type,
		.registers = attr->sample_regs_intr,
		.ring_size = RING_SIZE,
	};

	device->refusal = ioctl(device->fd, PEBT_DEVICE_CONFIGURE, &config) < 0 ? errno : 0;
	return device->refusal;
}

static int configure(struct device_source *device, struct pebt_error *err)
{
	struct description *description = &device->set.ingest->description;
	const struct event_spec *spec = device->sampling.events;
	struct perf_event_attr attr;
	int ret = perf_attr_negotiate(spec, &device->sampling, 0,
				      (struct attr_trial){ try_config, device }, &attr, err);

	if (device->refusal == EBUSY)
		return error_set(err, PEBT_EIO,
				 "%s, or the hardware behind it, is in use by another recorder",
				 device->path);
	errno = device->refusal;
	if (ret < 0)
		return ret == -PEBT_EUNSUPPORTED && errno != EPERM
			       ? ret
			       : error_errno(err,
					     "%s refuses %s at that rate and with those options",
					     device->path, spec->name);
	if (ioctl(device->fd, PEBT_DEVICE_GET_ATTR, &attr) < 0)
		return error_errno(err, "%s: cannot learn the layout of its records", device->path);
	ret = perf_counters_describe(&device->set, &attr, err);
	if (ret < 0)
		return ret;
	description->events.items[ret]->name =
		perf_attr_name(spec, &attr, NULL, &description->arena);
	return perf_events_add_id(&device->set.stream.events, PEBT_DEVICE_EVENT_ID,
				  (uint32_t)ret) &&
			       perf_counters_also_poll(&device->set, device->fd)
		       ? 0
		       : error_no_memory(err);
}

static int map_rings(struct device_source *device, uint32_t cpu_limit, struct pebt_error *err)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), length = page + RING_SIZE;

	if (!array_reserve(&device->rings, cpu_limit))
		return error_no_memory(err);
	for (uint32_t cpu = 0; cpu < cpu_limit; cpu++) {
		struct pebt_device_ring *ring = mmap(NULL, length, PROT_READ | PROT_WRITE,
						     MAP_SHARED, device->fd, (off_t)(cpu * length));

		if (ring != MAP_FAILED)
			device->rings.items[device->rings.count++] =
				(struct perf_ring){ ring,        &ring->head,
						    &ring->tail, (uint8_t *)ring + page,
						    RING_SIZE,   device->fd };
		else if (errno != ENXIO)
			return error_errno(err, "%s: cannot map the ring of CPU %" PRIu32,
					   device->path, cpu);
	}
	return 0;
}

static int drain(void *context, struct pebt_error *err)
{
	struct device_source *device = context;
	int ret = 0;

	for (size_t i = 0; i < device->rings.count && ret == 0; i++)
		ret = perf_ring_drain(&device->rings.items[i], &device->set.stream, err);
	return ret;
}

static int run(struct source *source, uint64_t duration_ns, struct pebt_error *err)
{
	struct device_source *device = (struct device_source *)source;
	int ret;

	if (device->set.has_started)
		return perf_counters_run(&device->set, (struct other_buffers){ drain, device },
					 duration_ns, err);
	ret = perf_counters_start(&device->set, err);
	return ret == 0 && ioctl(device->fd, PEBT_DEVICE_START) < 0
		       ? error_errno(err, "%s: cannot start", device->path)
		       : ret;
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct device_source *device = (struct device_source *)source;
	struct ingest *ingest = device->set.ingest;
	uint64_t dropped = 0;
	int ret;

	ioctl(device->fd, PEBT_DEVICE_STOP);
	ret = perf_counters_finish(&device->set, (struct other_buffers){ drain, device }, err);
	for (size_t i = 0; i < device->rings.count; i++) {
		const struct pebt_device_ring *ring = device->rings.items[i].control;

		dropped += ring->dropped;
		if (ring->filtered)
			description_omit(&ingest->description,
					 "samples that skidded into the kernel", ring->filtered);
		if (ring->gaps) {
			description_omit(&ingest->description,
					 "returns of a CPU that could not be sampled", ring->gaps);
			note(ingest->notes,
			     "a CPU came back online, and could not be sampled again");
		}
	}
	return ret < 0 ? ret : perf_stream_add_loss_total(&device->set.stream, 0, dropped, err);
}

static void close_source(struct source *source)
{
	struct device_source *device = (struct device_source *)source;

	for (size_t i = 0; i < device->rings.count; i++)
		perf_ring_unmap(&device->rings.items[i]);
	array_free(&device->rings);
	perf_counters_free(&device->set);
	close(device->fd);
	free(device);
}

static int set_up(struct device_source *device, const struct pebt_device_info *info,
		  struct child *child, struct ingest *ingest, struct pebt_error *err)
{
	int ret = perf_counters_init(&device->set, device->sampling.target, child, ingest, err);

	ingest->description.recording.source = "device";
	device_describe_cpu(info, &ingest->description);
	if (ret == 0 && device->sampling.event_count > 1)
		ret = error_set(err, PEBT_EINVAL, "%s samples one event at a time", device->path);
	if (ret == 0)
		ret = perf_attr_fill_defaults(&device->sampling, err);
	if (ret == 0)
		ret = configure(device, err);
	if (ret == 0)
		ret = map_rings(device, info->cpu_limit, err);
	return ret < 0 ? ret : perf_counters_add_sideband(&device->set, err);
}

int device_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		       struct source **source, struct pebt_error *err)
{
	const char *path = sampling->device ? sampling->device : PEBT_DEVICE_PATH;
	struct pebt_device_info info = { .size = sizeof(info) };
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY), ret;
	struct device_source *device;

	if (fd < 0)
		return error_errno(err, "%s: cannot open (it needs %s)", path,
				   errno == ENOENT ? "its kernel module to be loaded"
						   : "root, or CAP_PERFMON");
	if (sampling->driver == DRIVER_KLEEN || ioctl(fd, PEBT_DEVICE_QUERY, &info) < 0) {
		close(fd);
		return simple_pebs_source_open(sampling, child, ingest, source, err);
	}
	device = calloc(1, sizeof(*device));
	if (!device) {
		close(fd);
		return error_no_memory(err);
	}
	*device = (struct device_source){
		{ run, finish, close_source }, *sampling, .path = path, .fd = fd
	};
	ret = set_up(device, &info, child, ingest, err);
	if (ret < 0)
		close_source(&device->source);
	else
		*source = &device->source;
	return ret;
}
