/* SPDX-License-Identifier: MIT */
#include "decode/perf_events.h"

#include <inttypes.h>

#include "base/error.h"
#include "model/events.h"
#include "model/mappings.h"

enum {
	MAX_EVENTS = 1 << 14,
	MAX_ATTR_SIZE = 4096,
	KNOWN_ATTR_SIZE = 112,

	TRAILER_FIELDS = SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU |
			 SAMPLE_IDENTIFIER,
};

static void apply_flags(uint64_t flags, uint64_t rate, struct pebt_event *event)
{
	event->frequency = flags & ATTR_FREQUENCY ? rate : 0;
	event->period = flags & ATTR_FREQUENCY ? 0 : rate;
	event->precision = flags >> ATTR_PRECISION_SHIFT & 3;
	event->privilege = (flags & ATTR_EXCLUDE_USER ? 0 : PEBT_COUNTS_USER) |
			   (flags & ATTR_EXCLUDE_KERNEL ? 0 : PEBT_COUNTS_KERNEL) |
			   (flags & ATTR_EXCLUDE_HYPERVISOR ? 0 : PEBT_COUNTS_HYPERVISOR);
}

/* Fields that an old, short attribute lacks are zero. */
static struct perf_layout parse_attr(struct cursor stored, struct pebt_event *event)
{
	uint8_t padded[KNOWN_ATTR_SIZE] = { 0 };
	struct cursor attr = cursor_over(padded, sizeof(padded));
	struct perf_layout layout = { 0 };
	uint64_t rate, flags;

	memcpy(padded, stored.data, min_u64(stored.size, sizeof(padded)));
	event->type = cursor_u32(&attr, "type");
	cursor_u32(&attr, "size");
	event->config = cursor_u64(&attr, "config");
	rate = cursor_u64(&attr, "period");
	layout.sample_type = cursor_u64(&attr, "sample_type");
	layout.read_format = cursor_u64(&attr, "read_format");
	flags = cursor_u64(&attr, "flags");
	cursor_u64(&attr, "wakeup and breakpoint type");
	event->config1 = cursor_u64(&attr, "config1");
	event->config2 = cursor_u64(&attr, "config2");
	layout.branch_filter = cursor_u64(&attr, "branch_sample_type");
	layout.user_register_mask = cursor_u64(&attr, "sample_regs_user");
	cursor_u64(&attr, "stack size and clock");
	layout.register_mask = cursor_u64(&attr, "sample_regs_intr");
	cursor_u32(&attr, "aux_watermark");
	layout.max_stack = cursor_u16(&attr, "sample_max_stack");
	if (!layout.max_stack)
		layout.max_stack = USUAL_MAX_STACK;

	apply_flags(flags, rate, event);
	layout.period = event->period;
	layout.sample_id_all = flags & ATTR_SAMPLE_ID_ALL;
	layout.defers_chains = flags >> ATTR_DEFER_CALLCHAIN_SHIFT & 1;
	return layout;
}

static void set_branch_source(struct perf_layout *layout, struct pebt_event *event)
{
	if (layout->sample_type & SAMPLE_BRANCH_STACK) {
		event->branch_source = PEBT_BRANCHES_STACK;
		event->branch_filter = layout->branch_filter;
	} else if (event->type == EVENT_TYPE_HARDWARE &&
		   (uint32_t)event->config == EVENT_BRANCHES && event->period == 1 &&
		   !event->precision && layout->sample_type & SAMPLE_ADDR) {
		/* Linux serves this event with BTS. */
		event->branch_source = PEBT_BRANCHES_TRACE;
		layout->is_branch_trace = true;
	}
}

struct perf_layout perf_layout_of(const struct pebt_event *event)
{
	struct pebt_event parsed = { 0 };
	struct perf_layout layout =
		parse_attr(cursor_over(event->perf_attr.data, event->perf_attr.size), &parsed);

	set_branch_source(&layout, &parsed);
	return layout;
}

/* For a recording that does not name its events. */
static const char *make_name(const struct pebt_event *event, struct arena *arena)
{
	const char *generic = generic_event_name(event->type, event->config);

	if (generic)
		return generic;
	if (event->type == EVENT_TYPE_RAW)
		return arena_printf(arena, "r%" PRIx64, event->config);
	return arena_printf(arena, "type=%" PRIu32 ",config=0x%" PRIx64, event->type,
			    event->config);
}

int perf_events_add(struct perf_events *events, struct cursor attr, struct description *description,
		    struct pebt_error *err)
{
	struct pebt_event *event;
	struct perf_layout layout;

	if (attr.size < MIN_ATTR_SIZE || attr.size > MAX_ATTR_SIZE)
		return error_set(err, PEBT_EFORMAT, "an event's attributes cannot be %zu bytes",
				 attr.size);
	if (events->layouts.count == MAX_EVENTS)
		return error_set(err, PEBT_EFORMAT, "there are more than %d events", MAX_EVENTS);
	event = description_add_event(description);
	if (!event)
		return error_no_memory(err);
	layout = parse_attr(attr, event);
	if (layout.sample_type & SAMPLE_READ && layout.read_format & ~(uint64_t)READ_KNOWN_FIELDS)
		return error_set(err, PEBT_EVERSION,
				 "an event's read_format 0x%" PRIx64 " needs a newer pebt",
				 layout.read_format);
	set_branch_source(&layout, event);
	events->has_branch_counters |= (layout.branch_filter & BRANCH_FILTER_COUNTERS) != 0;
	event->name = make_name(event, &description->arena);
	event->perf_attr =
		(struct pebt_bytes){ .data = arena_copy(&description->arena, attr.data, attr.size),
				     .size = attr.size };
	if (!array_append(&events->layouts, layout))
		return error_no_memory(err);
	return (int)events->layouts.count - 1;
}

/*
 * It gets SAMPLE_IDENTIFIER, as all of a recorder's events have, because the first event's layout
 * says where ids are.
 */
bool perf_events_add_foreign(struct perf_events *events)
{
	return array_append(
		&events->layouts,
		((struct perf_layout){ .sample_type = SAMPLE_IDENTIFIER, .sample_id_all = true }));
}

bool perf_events_add_id(struct perf_events *events, uint64_t id, uint32_t event)
{
	uint64_t key[1] = { id };
	uint32_t number = key_table_add(&events->ids, &key);

	if (number == KEY_NONE || !array_extend(&events->id_events, number + 1))
		return false;
	events->id_events.items[number] = event;
	return true;
}

uint32_t perf_events_find(const struct perf_events *events, uint64_t id)
{
	uint64_t key[1] = { id };
	uint32_t number = key_table_find(&events->ids, &key);

	if (number != KEY_NONE)
		return events->id_events.items[number];
	return events->layouts.count == 1 ? 0 : NO_EVENT;
}

static size_t size_of_words(uint64_t sample_type, uint64_t fields)
{
	return bit_count(sample_type & fields) * sizeof(uint64_t);
}

static bool read_word_at(struct cursor bytes, size_t skipped, uint64_t *word)
{
	cursor_bytes(&bytes, skipped, "earlier fields");
	*word = cursor_u64(&bytes, "word");
	return cursor_ok(&bytes);
}

/* `later` counts the bytes that follow the word. */
static bool word_before_end(struct cursor bytes, size_t later, uint64_t *word)
{
	return read_word_at(bytes, cursor_left(&bytes) - later - sizeof(*word), word);
}

/* perf puts the id at the same place in every event's records, so the first event tells where. */
static bool record_id(const struct perf_layout *first, const struct perf_record *record,
		      uint64_t *id)
{
	bool identifier = first->sample_type & SAMPLE_IDENTIFIER;
	uint64_t type = identifier ? 0 : first->sample_type;

	if (!identifier && !(type & SAMPLE_ID))
		return false;
	if (record->type == RECORD_SAMPLE)
		return read_word_at(
			record->bytes,
			size_of_words(type, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR),
			id);
	return first->sample_id_all &&
	       word_before_end(record->bytes, size_of_words(type, SAMPLE_STREAM_ID | SAMPLE_CPU),
			       id);
}

uint32_t perf_record_event(const struct perf_events *events, const struct perf_record *record)
{
	uint64_t id;

	/* Records that perf makes up itself have id 0, and the first event's layout. */
	if (events->layouts.count == 1 || !record_id(events->layouts.items, record, &id) || !id)
		return 0;
	return perf_events_find(events, id);
}

size_t perf_trailer_size(const struct perf_layout *layout)
{
	return layout->sample_id_all ? size_of_words(layout->sample_type, TRAILER_FIELDS) : 0;
}

bool perf_record_time(const struct perf_layout *layout, const struct perf_record *record,
		      uint64_t *time)
{
	uint64_t type = layout->sample_type;

	if (!(type & SAMPLE_TIME))
		return false;
	if (record->type == RECORD_SAMPLE)
		return read_word_at(record->bytes,
				    size_of_words(type, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID),
				    time);
	return layout->sample_id_all &&
	       word_before_end(record->bytes,
			       size_of_words(type, TRAILER_FIELDS & ~(SAMPLE_TID | SAMPLE_TIME)),
			       time);
}

void perf_events_free(struct perf_events *events)
{
	array_free(&events->layouts);
	key_table_free(&events->ids);
	array_free(&events->id_events);
}
