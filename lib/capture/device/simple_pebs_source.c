/* SPDX-License-Identifier: MIT */
/* Drains a simple-pebs driver. It samples whole CPUs with one fixed event, and has no side-band. */
#include <fcntl.h>
#include <inttypes.h>
#include <pebt_device.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/perf/perf_feed.h"
#include "model/events.h"

enum {
	SET_CPU = 0x7001,
	GET_SIZE,
	GET_OFFSET,
	START,
	STOP,
	RESET,
};

/* libkperf's buffer fills in under 3 ms, and its driver never wakes a reader. */
enum {
	DRAIN_INTERVAL_NS = NS_PER_MS
};

struct cpu_buffer {
	int fd;
	uint32_t cpu;
	uint8_t *data; /* NULL until it is mapped */
};

struct simple_pebs_source {
	struct perf_feed feed;
	const char *path;
	enum simple_pebs_driver driver;
	int size; /* of each buffer */
	ARRAY(struct cpu_buffer) buffers;
	bool is_started;
	uint64_t full_buffers;
};

/* Gives 0 if the kernel does not say how. */
static uint64_t time_of(const struct pebt_cpu *cpu, const struct pebt_sample *sample)
{
	uint64_t mult = cpu->tsc_mult.value, shift = cpu->tsc_shift.value;

	if (!(sample->has & PEBT_HAS_TSC) || !cpu->tsc_mult.origin || shift > 32)
		return 0;
	return cpu->tsc_zero.value + (sample->tsc >> shift) * mult +
	       ((sample->tsc & ((UINT64_C(1) << shift) - 1)) * mult >> shift);
}

static struct pebt_sample *decode(const struct simple_pebs_source *driver, struct cursor *record)
{
	struct pebt_sample *sample = sample_draft_start(driver->feed.stream.draft);

	simple_pebs_decode(record, driver->driver, driver->feed.stream.draft);
	sample->time = time_of(&driver->feed.ingest->description.cpu, sample);
	sample->has |= sample->time ? PEBT_HAS_TIME : 0;
	return sample;
}

/* The driver samples whole CPUs. Side-band covers only the target, so an unknown pid is not its. */
static int ingest_record(void *context, struct cursor record, uint32_t cpu, struct pebt_error *err)
{
	struct simple_pebs_source *driver = context;
	struct pebt_sample *sample = decode(driver, &record);

	if (!driver->feed.sampling.target.is_everything &&
	    !processes_is_alive(&driver->feed.ingest->processes, sample->pid))
		return 0;
	/* The record's own field has only 8 bits. */
	sample->cpu = cpu;
	sample->has |= PEBT_HAS_CPU;
	return ingest_sample(driver->feed.ingest, driver->feed.stream.draft, err);
}

static int queue_records(struct perf_feed *feed, struct cursor bytes, uint32_t cpu,
			 struct pebt_error *err)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)feed;
	int ret = 0;

	while (cursor_left(&bytes) && ret == 0) {
		struct cursor record = cursor_slice(
			&bytes,
			min_u64(simple_pebs_record_size(driver->driver), cursor_left(&bytes)),
			"record");
		uint64_t time = decode(driver, &record)->time;

		ret = cursor_check(&record, err);
		if (ret < 0)
			error_add_context(err,
					  "%s gives records that are not those of its --driver",
					  driver->path);
		else
			ret = perf_stream_add_foreign(&driver->feed.stream, record, cpu, time, err);
	}
	return ret;
}

/*
 * The original drivers' RESET drops records that arrive during the copy, so copy until none does.
 */
static size_t copy_records(const struct simple_pebs_source *driver, const struct cpu_buffer *buffer,
			   struct buffer *backlog)
{
	size_t copied = 0, end;

	for (unsigned used = 0; ioctl(buffer->fd, GET_OFFSET, &used) >= 0 &&
				(end = min_u64(used, (size_t)driver->size)) > copied;
	     copied = end)
		backlog_add_own(backlog, buffer->cpu, (const uint8_t *)buffer->data + copied,
				end - copied);
	return copied;
}

static void collect(struct perf_feed *feed, struct buffer *backlog)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)feed;
	/* Kleen's driver stops at half of its buffer. */
	size_t full = driver->driver == DRIVER_KLEEN
			      ? (size_t)driver->size / 2
			      : (size_t)driver->size - simple_pebs_record_size(driver->driver) + 1;

	array_each (buffer, &driver->buffers) {
		size_t used = copy_records(driver, buffer, backlog);

		driver->full_buffers += used >= full;
		if (used && driver->is_started)
			ioctl(buffer->fd, RESET, 0);
	}
}

static int start(struct source *source, struct pebt_error *err)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)source;

	driver->is_started = true;
	for (size_t i = 0; i < driver->buffers.count; i++)
		if (ioctl(driver->buffers.items[i].fd, RESET, 0) < 0 ||
		    ioctl(driver->buffers.items[i].fd, START, 0) < 0)
			return error_errno(err, "%s: cannot start", driver->path);
	return perf_feed_start(source, err);
}

static void stop(struct simple_pebs_source *driver)
{
	drainer_stop(&driver->feed.drainer);
	for (size_t i = 0; i < driver->buffers.count && driver->is_started; i++)
		ioctl(driver->buffers.items[i].fd, STOP, 0);
	driver->is_started = false;
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)source;
	struct ingest *ingest = driver->feed.ingest;
	int ret;

	stop(driver);
	ret = perf_feed_finish(source, err);
	if (driver->full_buffers) {
		description_omit(&ingest->description, "runs of samples that found a buffer full",
				 driver->full_buffers);
		note(ingest->notes,
		     "%s: a buffer was full %" PRIu64
		     " times, and its driver does not say how many samples that cost",
		     driver->path, driver->full_buffers);
	}
	return ret;
}

static void close_source(struct source *source)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)source;

	stop(driver);
	for (size_t i = 0; i < driver->buffers.count; i++) {
		if (driver->buffers.items[i].data)
			munmap(driver->buffers.items[i].data, (size_t)driver->size);
		close(driver->buffers.items[i].fd);
	}
	array_free(&driver->buffers);
	perf_feed_close(source);
}

static int add_cpu(struct simple_pebs_source *driver, uint32_t cpu, struct pebt_error *err)
{
	struct cpu_buffer *buffer;
	void *data;

	if (!array_reserve(&driver->buffers, driver->buffers.count + 1))
		return error_no_memory(err);
	buffer = &driver->buffers.items[driver->buffers.count];
	*buffer = (struct cpu_buffer){ .fd = open(driver->path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
				       .cpu = cpu };
	if (buffer->fd < 0)
		return error_errno(err, "%s: cannot open", driver->path);
	driver->buffers.count++;
	if (ioctl(buffer->fd, GET_SIZE, &driver->size) < 0 || driver->size <= 0)
		return error_set(err, PEBT_EFORMAT,
				 "%s is neither pebt's device nor a simple-pebs driver's",
				 driver->path);
	if (ioctl(buffer->fd, SET_CPU, (unsigned long)cpu) < 0)
		return error_errno(err, "%s: cannot sample CPU %" PRIu32 " (it needs PEBS and LBR)",
				   driver->path, cpu);
	data = mmap(NULL, (size_t)driver->size, PROT_READ,
		    driver->driver == DRIVER_KLEEN ? MAP_PRIVATE : MAP_SHARED, buffer->fd, 0);
	if (data == MAP_FAILED)
		return error_errno(err, "%s: cannot map the buffer of CPU %" PRIu32, driver->path,
				   cpu);
	buffer->data = data;
	return 0;
}

static int check_request(const struct sampling *sampling, const char *path, struct pebt_error *err)
{
	if (sampling->event_count || sampling->period || sampling->frequency || sampling->memory ||
	    sampling->registers || sampling->call_chains || sampling->mode != MODE_SAMPLE ||
	    sampling->branch_filter != BRANCH_FILTER_ANY)
		return error_set(err, PEBT_EINVAL,
				 "%s has one fixed event and one kind of record, so no option can "
				 "change those",
				 path);
	if (sampling->driver == DRIVER_KLEEN && !sampling->target.is_everything)
		return error_set(err, PEBT_EINVAL,
				 "Kleen's driver does not say whose a sample is, so it can record "
				 "only with -a");
	return 0;
}

static int set_up(struct simple_pebs_source *driver, struct pebt_error *err)
{
	struct perf_feed *feed = &driver->feed;
	u32_array cpus = { 0 };
	int ret = target_list_cpus(feed->sampling.target, NULL, &cpus, err);

	feed->source.start = start;
	feed->source.finish = finish;
	feed->source.close = close_source;
	feed->collect_own = collect;
	feed->digest_own = queue_records;
	feed->drainer.interval_ns = DRAIN_INTERVAL_NS;
	feed->stream.ingest_foreign = ingest_record;
	feed->stream.context = driver;
	feed->needs_kernel_maps = driver->driver == DRIVER_KLEEN;
	feed->ingest->description.recording.source = "device";
	feed->ingest->depth = feed->sampling.depth;
	for (size_t i = 0; i < cpus.count && ret == 0; i++)
		ret = add_cpu(driver, cpus.items[i], err);
	array_free(&cpus);
	if (ret == 0)
		ret = check_request(&feed->sampling, driver->path, err);
	/* This event has no perf records, but must take up its number in the stream too. */
	if (ret == 0 && !(simple_pebs_describe(driver->driver, &feed->ingest->description) &&
			  perf_events_add_foreign(&feed->stream.events)))
		ret = error_no_memory(err);
	return ret < 0 ? ret : perf_feed_open(feed, err);
}

int simple_pebs_source_open(const struct sampling *sampling, struct child *child,
			    struct ingest *ingest, struct source **source, struct pebt_error *err)
{
	struct simple_pebs_source *driver = calloc(1, sizeof(*driver));
	int ret;

	if (!driver)
		return error_no_memory(err);
	driver->path = sampling->device ? sampling->device : PEBT_DEVICE_PATH;
	driver->driver = sampling->driver;
	ret = perf_feed_init(&driver->feed, sampling, child, ingest, err);
	if (ret == 0)
		ret = set_up(driver, err);
	if (ret < 0)
		close_source(&driver->feed.source);
	else
		*source = &driver->feed.source;
	return ret;
}
