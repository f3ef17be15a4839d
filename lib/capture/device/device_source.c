/* SPDX-License-Identifier: MIT */
/* Drains the kernel module's rings. The module has no side-band, so that comes from perf. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/device/device_cpu.h"
#include "capture/perf/perf_feed.h"
#include "capture/perf/perf_totals.h"
#include "capture/request/event_names.h"
#include "model/events.h"

enum {
	RING_SIZE = 1 << 21
};

struct device_source {
	struct perf_feed feed;
	const char *path;
	int fd;
	struct buffer cpu_mask;
	ARRAY(struct perf_ring) rings;
};

static int try_config(const struct perf_event_attr *attr, void *context)
{
	struct device_source *device = context;
	struct target target = device->feed.sampling.target;
	struct pebt_device_config config = {
		.size = sizeof(config),
		.flags = (attr->exclude_user ? 0U : PEBT_CONFIG_USER) |
			 (attr->exclude_kernel ? 0U : PEBT_CONFIG_KERNEL) |
			 (attr->freq ? PEBT_CONFIG_FREQUENCY : 0U) |
			 (attr->enable_on_exec ? PEBT_CONFIG_START_ON_EXEC : 0U) |
			 (device->feed.sampling.memory ? PEBT_CONFIG_MEMORY : 0U),
		.pid = target.is_everything ? 0 : device->feed.counters.pid,
		.cpu_mask_size = (uint32_t)device->cpu_mask.size,
		.cpu_mask = (uintptr_t)device->cpu_mask.data,
		.type = attr->type,
		.precision = attr->precise_ip,
		.config = attr->config,
		.config1 = attr->config1,
		.period = attr->sample_period,
		.branch_filter = attr->branch_sample_type & ~(uint64_t)BRANCH_FILTER_LEVELS,
		.depth = device->feed.sampling.depth,
		.registers = attr->sample_regs_intr,
		.ring_size = RING_SIZE,
	};

	return ioctl(device->fd, PEBT_DEVICE_CONFIGURE, &config) < 0 ? errno : 0;
}

static int make_cpu_mask(struct device_source *device, struct pebt_error *err)
{
	struct target target = device->feed.sampling.target;
	struct buffer *mask = &device->cpu_mask;
	u32_array cpus = { 0 };
	int ret = target.cpus ? target_list_cpus(target, NULL, &cpus, err) : 0;

	for (size_t i = 0; i < cpus.count; i++) {
		while (mask->size <= cpus.items[i] / 8 && !mask->failed)
			buffer_put_le(mask, 0, 1);
		if (!mask->failed)
			mask->data[cpus.items[i] / 8] |= (uint8_t)(1U << cpus.items[i] % 8);
	}
	array_free(&cpus);
	return mask->failed ? error_no_memory(err) : ret;
}

static int make_request(const struct device_source *device, struct attr_request *request,
			struct pebt_error *err)
{
	const struct sampling *sampling = &device->feed.sampling;
	/* The module takes one encoding for all core types. The kernel picks the PMU by the CPU. */
	const struct pmus one_core = { .all = sampling->pmus->all,
				       .core_count = sampling->pmus->core_count > 0 };
	int ret;

	*request = (struct attr_request){
		.sampling = sampling,
		.spec = *sampling->events,
		.is_sampled = true,
		.has_counters_to_itself = true,
	};
	if ((sampling->event_count > 1 && !sampling->events[1].is_optional) ||
	    sampling->mode != MODE_SAMPLE || sampling->call_chains ||
	    (sampling->branch_filter | request->spec.branch_filter) & BRANCH_FILTER_LEVELS)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "%s samples one event, with no call chains, and with the event's "
				 "own privilege for its branches",
				 device->path);
	ret = event_resolve(&request->spec, &one_core, pmus_core(&one_core, 0), &request->encoding,
			    err);
	if (ret == 0 || (ret > 0 && request->encoding.config[2]))
		return error_set(err, PEBT_EUNSUPPORTED, "%s cannot count %s", device->path,
				 event_spec_title(&request->spec).text);
	if (ret > 0 && sampling->branch_filter && !request->encoding.is_core)
		return error_set(err, PEBT_EUNSUPPORTED, "this machine gives %s no branch stacks",
				 event_spec_title(&request->spec).text);
	return ret < 0 ? ret : 0;
}

static int configure(struct device_source *device, struct pebt_error *err)
{
	struct perf_feed *feed = &device->feed;
	struct attr_request request;
	struct perf_event_attr attr;
	int refusal = 0, ret = make_request(device, &request, err);

	if (ret == 0)
		ret = perf_attr_negotiate(
			&request, (struct attr_trial){ .run = try_config, .context = device },
			&attr, &refusal, err);
	if (refusal == EBUSY)
		return error_set(err, PEBT_EIO,
				 "%s, or the hardware behind it, is in use by another recorder",
				 device->path);
	errno = refusal;
	if (refusal == EPERM || refusal == ENODATA)
		return error_errno(err, "%s refuses %s with those options", device->path,
				   event_spec_title(&request.spec).text);
	if (ret < 0)
		return ret;
	if (feed->sampling.event_count > 1)
		note(feed->ingest->notes, "%s samples one event, so %s is left out", device->path,
		     event_spec_title(&feed->sampling.events[1]).text);
	if (ioctl(device->fd, PEBT_DEVICE_GET_ATTR, &attr) < 0)
		return error_errno(err, "%s: cannot learn the layout of its records", device->path);
	ret = perf_feed_describe(feed, &attr,
				 perf_attr_name(&request, &attr, NULL, &feed->plan.names), err);
	if (ret < 0)
		return ret;
	return perf_events_add_id(&feed->stream.events, PEBT_DEVICE_EVENT_ID, (uint32_t)ret) &&
			       drainer_watch(&feed->drainer, device->fd)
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
				(struct perf_ring){ .control = ring,
						    .head = &ring->head,
						    .tail = &ring->tail,
						    .data = (uint8_t *)ring + page,
						    .size = RING_SIZE,
						    .fd = device->fd };
		else if (errno != ENXIO)
			return error_errno(err, "%s: cannot map the ring of CPU %" PRIu32,
					   device->path, cpu);
	}
	return 0;
}

static void collect(struct perf_feed *feed, struct buffer *backlog)
{
	struct device_source *device = (struct device_source *)feed;

	for (size_t i = 0; i < device->rings.count; i++)
		backlog_add_ring(backlog, &device->rings.items[i]);
}

static int start(struct source *source, struct pebt_error *err)
{
	struct device_source *device = (struct device_source *)source;
	int ret = perf_feed_start(source, err);

	return ret == 0 && ioctl(device->fd, PEBT_DEVICE_START) < 0
		       ? error_errno(err, "%s: cannot start", device->path)
		       : ret;
}

static int ingest_totals(struct device_source *device, uint64_t dropped, struct pebt_error *err)
{
	struct ingest *ingest = device->feed.ingest;
	struct pebt_device_totals totals = { .size = sizeof(totals) };
	struct counter_total total;

	if (ioctl(device->fd, PEBT_DEVICE_GET_TOTALS, &totals) < 0)
		return error_errno(err, "%s: cannot read its totals", device->path);
	total = (struct counter_total){ .count = totals.count,
					.enabled = totals.time_enabled,
					.running = totals.time_running,
					.lost = dropped };
	perf_total_conclude(
		&device->feed.stream, 0, total,
		(struct shared_total){ .enabled = total.enabled, .running = total.running });
	return perf_total_ingest(ingest, 0, NULL, total, err);
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct device_source *device = (struct device_source *)source;
	struct ingest *ingest = device->feed.ingest;
	uint64_t dropped = 0;
	int ret;

	ioctl(device->fd, PEBT_DEVICE_STOP);
	ret = perf_feed_finish(source, err);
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
	if (ret == 0)
		ret = ingest_totals(device, dropped, err);
	return ret < 0 ? ret : perf_stream_add_loss_total(&device->feed.stream, 0, dropped, err);
}

static void close_source(struct source *source)
{
	struct device_source *device = (struct device_source *)source;

	drainer_stop(&device->feed.drainer);
	for (size_t i = 0; i < device->rings.count; i++)
		perf_ring_unmap(&device->rings.items[i]);
	array_free(&device->rings);
	buffer_free(&device->cpu_mask);
	close(device->fd);
	perf_feed_close(source);
}

static int set_up(struct device_source *device, const struct pebt_device_info *info,
		  struct pebt_error *err)
{
	struct perf_feed *feed = &device->feed;
	int ret = sampling_fill_defaults(&feed->sampling, err);

	feed->source.start = start;
	feed->source.finish = finish;
	feed->source.close = close_source;
	feed->collect_own = collect;
	feed->ingest->description.recording.source = "device";
	device_describe_cpu(info, &feed->ingest->description);
	if (ret == 0)
		ret = make_cpu_mask(device, err);
	if (ret == 0)
		ret = configure(device, err);
	if (ret == 0)
		ret = map_rings(device, info->cpu_limit, err);
	return ret < 0 ? ret : perf_feed_open(feed, err);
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
	*device = (struct device_source){ .path = path, .fd = fd };
	ret = perf_feed_init(&device->feed, sampling, child, ingest, err);
	if (ret == 0 && sampling->target.pids.count > 1)
		ret = error_set(err, PEBT_EUNSUPPORTED,
				"%s follows one process and its descendants, so -p takes one pid",
				path);
	if (ret == 0)
		ret = set_up(device, &info, err);
	if (ret < 0)
		close_source(&device->feed.source);
	else
		*source = &device->feed.source;
	return ret;
}
