/* SPDX-License-Identifier: MIT */
/* Drains a simple-pebs driver. It samples whole CPUs with one fixed event, and has no side-band. */
#include <fcntl.h>
#include <inttypes.h>
#include <pebt_device.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/perf_counters.h"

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
	struct source source;
	struct perf_counters set;
	const char *path;
	enum simple_pebs_driver driver;
	int size; /* of each buffer */
	ARRAY(struct cpu_buffer) buffers;
	bool is_stopped;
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
	struct pebt_sample *sample = sample_draft_start(driver->set.stream.draft);

	simple_pebs_decode(record, driver->driver, driver->set.stream.draft);
	sample->time = time_of(&driver->set.ingest->description.cpu, sample);
	sample->has |= sample->time ? PEBT_HAS_TIME : 0;
	return sample;
}

/* The side-band tells only of the target's processes, so any other is unknown by now. */
static int ingest_record(void *context, struct cursor record, uint32_t cpu, struct pebt_error *err)
{
	struct simple_pebs_source *driver = context;
	struct pebt_sample *sample = decode(driver, &record);

	if (!driver->set.target.is_everything &&
	    !processes_is_alive(&driver->set.ingest->processes, sample->pid))
		return 0;
	/* The record's own field has only 8 bits. */
	sample->cpu = cpu;
	sample->has |= PEBT_HAS_CPU;
	return ingest_sample(driver->set.ingest, driver->set.stream.draft, err);
}

static int queue_records(struct simple_pebs_source *driver, struct cursor bytes, uint32_t cpu,
			 struct pebt_error *err)
{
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
			ret = perf_stream_add_foreign(&driver->set.stream, record, cpu, time, err);
	}
	return ret;
}

static int drain(void *context, struct pebt_error *err)
{
	struct simple_pebs_source *driver = context;
	/* Kleen's driver stops at half of its buffer. */
	size_t full = driver->driver == DRIVER_KLEEN
			      ? (size_t)driver->size / 2
			      : (size_t)driver->size - simple_pebs_record_size(driver->driver) + 1;
	int ret = 0;

	for (const struct cpu_buffer *buffer = driver->buffers.items;
	     ret == 0 && buffer < driver->buffers.items + driver->buffers.count; buffer++) {
		unsigned used = 0;

		if (ioctl(buffer->fd, GET_OFFSET, &used) < 0 || !used)
			continue;
		driver->full_buffers += used >= full;
		ret = queue_records(driver,
				    cursor_over(buffer->data, min_u64(used, (size_t)driver->size)),
				    buffer->cpu, err);
		if (!driver->is_stopped)
			ioctl(buffer->fd, RESET, 0);
	}
	return ret;
}

static int run(struct source *source, uint64_t duration_ns, struct pebt_error *err)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)source;
	int ret;

	if (driver->set.has_started)
		return perf_counters_run(&driver->set,
					 (struct other_buffers){ drain, driver, DRAIN_INTERVAL_NS },
					 duration_ns, err);
	ret = perf_counters_start(&driver->set, err);
	for (size_t i = 0; i < driver->buffers.count && ret == 0; i++)
		if (ioctl(driver->buffers.items[i].fd, RESET, 0) < 0 ||
		    ioctl(driver->buffers.items[i].fd, START, 0) < 0)
			ret = error_errno(err, "%s: cannot start", driver->path);
	return ret;
}

static void stop(struct simple_pebs_source *driver)
{
	for (size_t i = 0;
	     i < driver->buffers.count && driver->set.has_started && !driver->is_stopped; i++)
		ioctl(driver->buffers.items[i].fd, STOP, 0);
	driver->is_stopped = true;
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct simple_pebs_source *driver = (struct simple_pebs_source *)source;
	struct ingest *ingest = driver->set.ingest;
	int ret;

	stop(driver);
	ret = perf_counters_finish(&driver->set, (struct other_buffers){ drain, driver }, err);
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
	perf_counters_free(&driver->set);
	free(driver);
}

static int add_cpu(struct simple_pebs_source *driver, uint32_t cpu, struct pebt_error *err)
{
	struct cpu_buffer *buffer;
	void *data;

	if (!array_reserve(&driver->buffers, driver->buffers.count + 1))
		return error_no_memory(err);
	buffer = &driver->buffers.items[driver->buffers.count];
	*buffer = (struct cpu_buffer){ open(driver->path, O_RDONLY | O_CLOEXEC | O_NOCTTY), cpu };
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
	    sampling->registers)
		return error_set(
			err, PEBT_EINVAL,
			"%s has one fixed event, so -e, -c, -F, --data and --regs do not apply",
			path);
	if (sampling->driver == DRIVER_KLEEN && !sampling->target.is_everything)
		return error_set(err, PEBT_EINVAL,
				 "Kleen's driver does not say whose a sample is, so it can record "
				 "only with -a");
	return 0;
}

static int set_up(struct simple_pebs_source *driver, const struct sampling *sampling,
		  struct pebt_error *err)
{
	struct perf_counters *set = &driver->set;
	u32_array cpus = { 0 };
	int ret = list_cpus(NULL, &cpus, err);

	set->stream.ingest_foreign = ingest_record;
	set->stream.context = driver;
	set->ingest->description.recording.source = "device";
	for (size_t i = 0; i < cpus.count && ret == 0; i++)
		ret = add_cpu(driver, cpus.items[i], err);
	array_free(&cpus);
	if (ret == 0)
		ret = check_request(sampling, driver->path, err);
	/*
	 * The stream numbers its events as the description does, so this one needs a place there
	 * too.
	 */
	if (ret == 0 && !(simple_pebs_describe(driver->driver, &set->ingest->description) &&
			  perf_events_add_foreign(&set->stream.events)))
		ret = error_no_memory(err);
	set->needs_kernel_maps = driver->driver == DRIVER_KLEEN;
	return ret < 0 ? ret : perf_counters_add_sideband(set, err);
}

int simple_pebs_source_open(const struct sampling *sampling, struct child *child,
			    struct ingest *ingest, struct source **source, struct pebt_error *err)
{
	struct simple_pebs_source *driver = calloc(1, sizeof(*driver));
	int ret;

	if (!driver)
		return error_no_memory(err);
	*driver = (struct simple_pebs_source){ { run, finish, close_source },
					       .path = sampling->device ? sampling->device
									: PEBT_DEVICE_PATH,
					       .driver = sampling->driver };
	ret = perf_counters_init(&driver->set, sampling->target, child, ingest, err);
	if (ret == 0)
		ret = set_up(driver, sampling, err);
	if (ret < 0)
		close_source(&driver->source);
	else
		*source = &driver->source;
	return ret;
}
