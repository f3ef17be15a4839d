/* SPDX-License-Identifier: MIT */
#include "format/columns/summary.h"

#include "base/error.h"

enum {
	MAX_SUMMARY_LIST = 1 << 18
};

static void put_ascending(struct buffer *out, const u64_array *list)
{
	buffer_put_varint(out, list->count);
	for (size_t i = 0; i < list->count; i++)
		buffer_put_varint(out, list->items[i] - (i ? list->items[i - 1] : 0));
}

void summary_encode(const struct summary *summary, struct buffer *out)
{
	buffer_put(out, summary->recording_id, sizeof(summary->recording_id));
	buffer_put_varint(out, summary->samples);
	buffer_put_varint(out, summary->entries);
	buffer_put_varint(out, summary->sideband);
	buffer_put_varint(out, summary->lost_records);
	buffer_put_varint(out, summary->lost_samples);
	buffer_put_varint(out, summary->timed_samples);
	buffer_put_varint(out, summary->first_time);
	buffer_put_varint(out, summary->last_time - summary->first_time);
	buffer_put_varint(out, summary->events.count);
	array_each (event, &summary->events) {
		buffer_put_varint(out, event->event);
		buffer_put_varint(out, event->samples);
		buffer_put_varint(out, event->entries);
		buffer_put_varint(out, event->period_sum);
		buffer_put_varint(out, event->min_period);
		buffer_put_varint(out, event->max_period);
		buffer_put_varint(out, event->repeated);
	}
	put_ascending(out, &summary->cpus);
	put_ascending(out, &summary->pids);
}

static bool get_ascending(struct cursor *bytes, u64_array *list, const char *field)
{
	size_t count = cursor_count(bytes, MAX_SUMMARY_LIST, field);

	if (!array_resize(list, count))
		return false;
	for (size_t i = 0; i < count; i++)
		list->items[i] = (i ? list->items[i - 1] : 0) + cursor_varint(bytes, field);
	return true;
}

static bool get_events(struct cursor *bytes, struct summary *summary)
{
	size_t count = cursor_count(bytes, MAX_SUMMARY_LIST, "event count");
	uint64_t samples = 0, entries = 0;

	if (!array_resize(&summary->events, count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct event_summary *event = &summary->events.items[i];

		event->event = cursor_varint(bytes, "event");
		event->samples = cursor_count(bytes, UINT32_MAX, "event's samples");
		event->entries = cursor_count(bytes, UINT32_MAX, "event's entries");
		event->period_sum = cursor_varint(bytes, "sum of periods");
		event->min_period = cursor_varint(bytes, "least period");
		event->max_period = cursor_varint(bytes, "greatest period");
		event->repeated = cursor_varint(bytes, "repeated samples");
		if (i && event->event <= event[-1].event)
			cursor_reject(bytes, "event", "is out of order");
		samples += event->samples;
		entries += event->entries;
	}
	if (samples != summary->samples || entries != summary->entries)
		cursor_reject(bytes, "the events' counts", "do not add up");
	return true;
}

int summary_decode(struct cursor bytes, struct summary *summary, struct pebt_error *err)
{
	const uint8_t *id = cursor_bytes(&bytes, sizeof(summary->recording_id), "recording id");
	int ret;

	if (id)
		memcpy(summary->recording_id, id, sizeof(summary->recording_id));
	summary->samples = cursor_varint(&bytes, "samples");
	summary->entries = cursor_varint(&bytes, "entries");
	summary->sideband = cursor_varint(&bytes, "side-band records");
	summary->lost_records = cursor_varint(&bytes, "lost records");
	summary->lost_samples = cursor_varint(&bytes, "lost samples");
	summary->timed_samples = cursor_varint(&bytes, "timed samples");
	summary->first_time = cursor_varint(&bytes, "first time");
	summary->last_time = summary->first_time + cursor_varint(&bytes, "time span");
	if (!get_events(&bytes, summary) || !get_ascending(&bytes, &summary->cpus, "CPUs") ||
	    !get_ascending(&bytes, &summary->pids, "pids"))
		return error_no_memory(err);
	/* Later versions may append fields. */
	ret = cursor_check(&bytes, err);
	if (ret < 0)
		error_add_context(err, "column '" SUMMARY_COLUMN "'");
	return ret;
}

void summary_clear(struct summary *summary)
{
	*summary = (struct summary){ .events = summary->events,
				     .cpus = summary->cpus,
				     .pids = summary->pids };
	summary->events.count = summary->cpus.count = summary->pids.count = 0;
}

void summary_free(struct summary *summary)
{
	array_free(&summary->events);
	array_free(&summary->cpus);
	array_free(&summary->pids);
}
