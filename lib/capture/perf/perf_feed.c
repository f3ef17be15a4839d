/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_feed.h"

#include "base/error.h"
#include "capture/perf/perf_totals.h"
#include "capture/system/kernel_maps.h"

/* Each piece of the backlog is a kind, a size and its bytes. The kind is one of these, or a CPU. */
#define PIECE_PERF_RECORDS UINT32_MAX
#define PIECE_END_OF_ROUND (UINT32_MAX - 1)

enum {
	DRAIN_INTERVAL_NS = 100 * NS_PER_MS,
	FOLLOWING_INTERVAL_NS = 5 * NS_PER_MS,
};

static uint8_t *add_piece(struct buffer *backlog, uint32_t kind, size_t size)
{
	buffer_put_le(backlog, kind, sizeof(kind));
	buffer_put_varint(backlog, size);
	return buffer_extend(backlog, size);
}

void backlog_add_ring(struct buffer *backlog, struct perf_ring *ring)
{
	size_t size = perf_ring_used(ring);
	uint8_t *room = size ? add_piece(backlog, PIECE_PERF_RECORDS, size) : NULL;

	if (room)
		perf_ring_take(ring, room, size);
}

void backlog_add_own(struct buffer *backlog, uint32_t cpu, const void *data, size_t size)
{
	uint8_t *room = add_piece(backlog, cpu, size);

	if (room)
		memcpy(room, data, size);
}

static void collect(void *context, struct buffer *backlog)
{
	struct perf_feed *feed = context;

	for (size_t cpu = 0; cpu < feed->counters.rings.count; cpu++)
		backlog_add_ring(backlog, &feed->counters.rings.items[cpu]);
	if (feed->collect_own)
		feed->collect_own(feed, backlog);
	add_piece(backlog, PIECE_END_OF_ROUND, 0);
}

static int learn_ids(struct perf_feed *feed, size_t first, struct pebt_error *err)
{
	for (size_t i = first; i < feed->counters.open.count; i++)
		if (!perf_events_add_id(&feed->stream.events, feed->counters.open.items[i].id,
					feed->first_event + feed->counters.open.items[i].event))
			return error_no_memory(err);
	return 0;
}

/* A new thread is unsampled until it has counters, so this runs before records are put in order. */
static int follow_thread(struct perf_feed *feed, struct perf_record record, struct pebt_error *err)
{
	size_t before = feed->counters.open.count;
	pid_t tid;
	int ret;

	cursor_u64(&record.bytes, "pid and parent");
	tid = (pid_t)cursor_u32(&record.bytes, "tid");
	if (record.type == RECORD_EXIT) {
		perf_counters_retire(&feed->counters, tid);
		return 0;
	}
	ret = feed->drainer.is_running ? perf_counters_follow(&feed->counters, tid, err) : 0;
	if (ret < 0)
		return ret;
	description_omit(&feed->ingest->description,
			 ret ? THREADS_FOLLOWED_LATE : THREADS_NOT_FOLLOWED, 1);
	return learn_ids(feed, before, err);
}

static int digest_records(struct perf_feed *feed, struct cursor bytes, struct pebt_error *err)
{
	int ret = 0;

	while (cursor_left(&bytes) && ret == 0) {
		size_t offset = bytes.position;
		struct perf_record record =
			perf_record_at(cursor_over(bytes.data + offset, cursor_left(&bytes)));

		if (record.size < RECORD_HEADER_SIZE ||
		    !cursor_bytes(&bytes, record.size, "record"))
			return error_set(err, PEBT_ECORRUPT,
					 "perf's buffer holds a record of impossible size");
		if (feed->follows_threads &&
		    (record.type == RECORD_FORK || record.type == RECORD_EXIT))
			ret = follow_thread(feed, record, err);
		if (feed->waits.stream && !waits_peek(&feed->waits, record))
			ret = error_no_memory(err);
		if (ret == 0)
			ret = perf_stream_add(&feed->stream, &record, offset, err);
	}
	return ret;
}

static int take(struct source *source, struct pebt_error *err)
{
	struct perf_feed *feed = (struct perf_feed *)source;
	uint64_t now = feed->waits.stream ? perf_clock_now(&feed->waits.clock) : 0;
	struct cursor backlog;
	int ret = 0;

	/* A sleeper must be found before it wakes. */
	drainer_take(&feed->drainer, feed->waits.stream, &feed->taken);
	if (feed->taken.failed)
		return error_no_memory(err);
	backlog = cursor_over(feed->taken.data, feed->taken.size);
	while (cursor_left(&backlog) && ret == 0) {
		uint32_t kind = cursor_u32(&backlog, "kind");
		struct cursor bytes = cursor_sized(&backlog, "piece");

		ret = kind == PIECE_END_OF_ROUND   ? perf_stream_end_round(&feed->stream, err)
		      : kind == PIECE_PERF_RECORDS ? digest_records(feed, bytes, err)
						   : feed->digest_own(feed, bytes, kind, err);
	}
	return ret == 0 && feed->waits.stream && feed->drainer.is_running
		       ? waits_end_round(&feed->waits, now, err)
		       : ret;
}

int perf_feed_init(struct perf_feed *feed, const struct sampling *sampling,
		   const struct child *child, struct ingest *ingest, struct pebt_error *err)
{
	struct target target = sampling->target;

	*feed = (struct perf_feed){
		.source = { .start = perf_feed_start,
			    .take = take,
			    .finish = perf_feed_finish,
			    .close = perf_feed_close,
			    .fd = -1,
			    .tells_of_exits = true },
		.sampling = *sampling,
		.ingest = ingest,
		.plan = { .sampling = &feed->sampling,
			  .cpu = cpuid_read(NULL),
			  .try_group = perf_counters_try,
			  .context = &feed->counters,
			  .notes = ingest->notes },
		.counters = { .plan = &feed->plan,
			      .pid = target.is_everything ? -1
				     : target.pids.count  ? target.pids.items[0]
							  : child->pid },
		.drainer = { .collect = collect,
			     .context = feed,
			     .interval_ns = DRAIN_INTERVAL_NS },
	};
	return perf_stream_init(&feed->stream, "the kernel's buffer", ingest, err);
}

int perf_feed_describe(struct perf_feed *feed, const struct perf_event_attr *attr, const char *name,
		       struct pebt_error *err)
{
	struct description *description = &feed->ingest->description;
	int event = perf_events_add(&feed->stream.events, cursor_over(attr, attr->size),
				    description, err);

	feed->needs_kernel_maps |= attr->sample_period && !attr->exclude_kernel;
	if (event >= 0)
		description->events.items[event]->name = arena_string(&description->arena, name);
	return event;
}

static int describe_plan(struct perf_feed *feed, struct pebt_error *err)
{
	struct description *description = &feed->ingest->description;

	feed->first_event = (uint32_t)description->events.count;
	for (uint32_t i = 0; i < feed->plan.events.count; i++) {
		const struct planned_event *planned = &feed->plan.events.items[i];
		int number = perf_feed_describe(feed, &planned->attr, planned->name, err);
		uint32_t leader = feed->first_event + planned->leader;
		struct pebt_event **events = description->events.items;

		if (number < 0)
			return number;
		events[number]->config = planned->config;
		events[number]->core_type = arena_string(&description->arena, planned->core_type);
		if (planned->leader != i)
			events[number]->group = events[leader]->group = leader + 1;
	}
	return 0;
}

int perf_feed_open(struct perf_feed *feed, struct pebt_error *err)
{
	int ret = feed->sampling.mode == MODE_COUNT ? 0 : perf_plan_sideband(&feed->plan, err);

	feed->ingest->expects_stacks = feed->sampling.stack_size;
	if (ret == 0)
		ret = describe_plan(feed, err);
	if (ret == 0 && feed->sampling.waits) {
		feed->source.interval_ns = WAITS_INTERVAL_NS;
		ret = waits_open(&feed->waits, &feed->stream, feed->sampling.stack_size, err);
	}
	if (ret == 0)
		ret = perf_counters_open(&feed->counters, err);
	for (size_t cpu = 0; cpu < feed->counters.rings.count && ret == 0; cpu++) {
		const struct perf_ring *ring = &feed->counters.rings.items[cpu];

		if (!ring->control)
			continue;
		perf_ring_read_clock(ring, &feed->ingest->description.cpu);
		ret = drainer_watch(&feed->drainer, ring->fd) ? 0 : error_no_memory(err);
	}
	feed->follows_threads = perf_counters_need_following(&feed->counters);
	if (feed->follows_threads)
		feed->source.interval_ns = feed->drainer.interval_ns = FOLLOWING_INTERVAL_NS;
	return ret < 0 ? ret : learn_ids(feed, 0, err);
}

/*
 * Names are read before the counters run, since a thread may end at once. Mappings are read after,
 * so that none falls between /proc and the counters.
 */
int perf_feed_start(struct source *source, struct pebt_error *err)
{
	struct perf_feed *feed = (struct perf_feed *)source;
	struct target target = feed->sampling.target;
	bool is_running = !target_is_command(target);
	bool needs_names = is_running && feed->sampling.mode != MODE_COUNT;
	int ret = feed->needs_kernel_maps ? kernel_maps_ingest(feed->ingest, err) : 0;

	if (ret == 0 && needs_names)
		ret = running_ingest(target.pids, MAPPINGS_NONE, feed->ingest, err);
	if (ret == 0)
		ret = drainer_start(&feed->drainer, err);
	if (ret == 0 && is_running)
		ret = perf_counters_start(&feed->counters, err);
	array_each (thread, &feed->counters.attached)
		if (ret == 0 && feed->waits.stream && !waits_add_running(&feed->waits, thread))
			ret = error_no_memory(err);
	if (ret < 0 || !needs_names)
		return ret;
	return running_ingest(target.pids, feed->sampling.memory ? MAPPINGS_ALL : MAPPINGS_OF_CODE,
			      feed->ingest, err);
}

/* Stopping a counter also brings out the PEBS or BTS records that the hardware still holds. */
int perf_feed_finish(struct source *source, struct pebt_error *err)
{
	struct perf_feed *feed = (struct perf_feed *)source;
	uint64_t end = feed->waits.stream ? perf_clock_now(&feed->waits.clock) : 0;
	int ret;

	perf_counters_stop(&feed->counters);
	drainer_stop(&feed->drainer);
	ret = take(source, err);
	if (ret == 0)
		ret = perf_stream_drain(&feed->stream, err);
	if (ret == 0 && feed->waits.stream)
		ret = waits_finish(&feed->waits, end, err);
	perf_counters_close(&feed->counters);
	return ret < 0 ? ret
		       : perf_totals_ingest(&feed->counters, feed->first_event, &feed->stream, err);
}

void perf_feed_close(struct source *source)
{
	struct perf_feed *feed = (struct perf_feed *)source;

	drainer_free(&feed->drainer);
	perf_counters_free(&feed->counters);
	waits_free(&feed->waits);
	perf_plan_free(&feed->plan);
	perf_stream_free(&feed->stream);
	buffer_free(&feed->taken);
	free(feed);
}
