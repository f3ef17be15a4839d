/* SPDX-License-Identifier: MIT */
/* The kernel's perf records other than samples. */
#include "decode/kernel_records.h"

#include "model/mappings.h"
#include <inttypes.h>
#include <stdio.h>

struct parser {
	const struct perf_events *events;
	struct cursor *bytes;
	uint16_t misc;
	struct sideband_draft *draft;
	struct pebt_sideband *record;
};

static void read_thread(struct cursor *bytes, struct pebt_sideband *record)
{
	record->pid = (int32_t)cursor_u32(bytes, "pid");
	record->tid = (int32_t)cursor_u32(bytes, "tid");
	record->has |= PEBT_HAS_THREAD;
}

/* Takes the trailer off the end of the record. */
static void read_trailer(const struct parser *parser, const struct perf_layout *layout)
{
	struct cursor trailer = *parser->bytes;
	uint64_t type = layout->sample_id_all ? layout->sample_type : 0;
	size_t size = perf_trailer_size(layout);

	if (size > cursor_left(&trailer)) {
		cursor_run_out(parser->bytes, "trailer", size);
		return;
	}
	parser->bytes->size -= size;
	trailer.position = parser->bytes->size;
	if (type & SAMPLE_TID)
		read_thread(&trailer, parser->record);
	if (type & SAMPLE_TIME)
		parser->record->time = cursor_u64(&trailer, "time");
	cursor_items(&trailer, bit_count(type & (SAMPLE_ID | SAMPLE_STREAM_ID)), sizeof(uint64_t),
		     "ids");
	if (type & SAMPLE_CPU)
		parser->record->cpu = cursor_u32(&trailer, "CPU");

	/* The trailer of a record that perf made up is all zeros. */
	if (type & SAMPLE_TIME && !parser->record->time)
		parser->record->has = 0;
	else
		parser->record->has |= (type & SAMPLE_TIME ? PEBT_HAS_TIME : 0) |
				       (type & SAMPLE_CPU ? PEBT_HAS_CPU : 0);
}

static void set_event(const struct parser *parser, uint32_t event)
{
	if (event == NO_EVENT)
		return;
	parser->record->event = event;
	parser->record->has |= PEBT_HAS_EVENT;
}

static void read_event_id(const struct parser *parser)
{
	set_event(parser, perf_events_find(parser->events, cursor_u64(parser->bytes, "event id")));
}

static void read_own_time(const struct parser *parser)
{
	uint64_t time = cursor_u64(parser->bytes, "time");

	if (time && !(parser->record->has & PEBT_HAS_TIME)) {
		parser->record->time = time;
		parser->record->has |= PEBT_HAS_TIME;
	}
}

static void read_file_identity(const struct parser *parser)
{
	struct pebt_sideband *record = parser->record;
	struct pebt_bytes *build_id = &parser->draft->object.build_id;

	if (parser->misc & MISC_MMAP_BUILD_ID) {
		build_id->size = min_u64(cursor_u32(parser->bytes, "build-id size") & 0xff,
					 PERF_BUILD_ID_SIZE);
		build_id->data = cursor_bytes(parser->bytes, PERF_BUILD_ID_SIZE, "build-id");
		return;
	}
	record->device_major = cursor_u32(parser->bytes, "device");
	record->device_minor = cursor_u32(parser->bytes, "device");
	record->inode = cursor_u64(parser->bytes, "inode");
	record->generation = cursor_u64(parser->bytes, "inode generation");
}

static void read_mapping(const struct parser *parser, bool second_form)
{
	struct pebt_sideband *record = parser->record;
	struct pebt_object *object = &parser->draft->object;
	unsigned privilege = parser->misc & MISC_PRIVILEGE_MASK;

	read_thread(parser->bytes, record);
	record->start = cursor_u64(parser->bytes, "address");
	record->length = cursor_u64(parser->bytes, "length");
	record->offset = cursor_u64(parser->bytes, "file offset");
	if (second_form) {
		read_file_identity(parser);
		record->protection = cursor_u32(parser->bytes, "protection");
		record->map_flags = cursor_u32(parser->bytes, "mapping flags");
	}
	if (!record->protection && !(parser->misc & MISC_MMAP_DATA))
		record->protection = PROTECTION_EXECUTE;
	if (privilege == PEBT_PRIVILEGE_KERNEL || privilege == PEBT_PRIVILEGE_GUEST_KERNEL)
		record->flags |= PEBT_SIDEBAND_KERNEL;
	object_set_path(object, cursor_string(parser->bytes, "path"));
}

static void read_task(const struct parser *parser)
{
	struct pebt_sideband *record = parser->record;

	record->pid = (int32_t)cursor_u32(parser->bytes, "pid");
	record->parent_pid = (int32_t)cursor_u32(parser->bytes, "parent's pid");
	record->tid = (int32_t)cursor_u32(parser->bytes, "tid");
	record->parent_tid = (int32_t)cursor_u32(parser->bytes, "parent's tid");
	record->has |= PEBT_HAS_THREAD;
	read_own_time(parser);
	if (record->type == PEBT_FORK && (parser->misc & MISC_FORK_EXEC || !record->time))
		record->flags |= PEBT_SIDEBAND_EXISTING;
}

static void read_switch(const struct parser *parser, bool cpu_wide)
{
	struct pebt_sideband *record = parser->record;

	if (parser->misc & MISC_SWITCH_OUT)
		record->type = PEBT_SWITCH_OUT;
	if (parser->misc & MISC_SWITCH_OUT_PREEMPT)
		record->flags |= PEBT_SIDEBAND_PREEMPTED;
	record->parent_pid = cpu_wide ? (int32_t)cursor_u32(parser->bytes, "other pid") : -1;
	record->parent_tid = cpu_wide ? (int32_t)cursor_u32(parser->bytes, "other tid") : -1;
}

static void read_kernel_symbol(const struct parser *parser)
{
	struct pebt_sideband *record = parser->record;

	record->start = cursor_u64(parser->bytes, "address");
	record->length = cursor_u32(parser->bytes, "length");
	cursor_u16(parser->bytes, "symbol type");
	if (cursor_u16(parser->bytes, "symbol flags") & KSYMBOL_UNREGISTER)
		record->flags |= PEBT_SIDEBAND_REMOVED;
	record->name = cursor_string(parser->bytes, "name");
}

static uint32_t sideband_type(uint32_t record_type)
{
	static const uint8_t types[] = {
		[RECORD_MMAP] = PEBT_MAP,
		[RECORD_MMAP2] = PEBT_MAP,
		[RECORD_COMM] = PEBT_NAME,
		[RECORD_FORK] = PEBT_FORK,
		[RECORD_EXIT] = PEBT_EXIT,
		[RECORD_LOST] = PEBT_LOST,
		[RECORD_LOST_SAMPLES] = PEBT_LOST_SAMPLES,
		[RECORD_THROTTLE] = PEBT_THROTTLE,
		[RECORD_UNTHROTTLE] = PEBT_UNTHROTTLE,
		[RECORD_READ] = PEBT_TOTAL,
		[RECORD_SWITCH] = PEBT_SWITCH_IN,
		[RECORD_SWITCH_CPU_WIDE] = PEBT_SWITCH_IN,
		[RECORD_KSYMBOL] = PEBT_KERNEL_SYMBOL,
	};

	return record_type < COUNT_OF(types) ? types[record_type] : 0;
}

bool perf_sideband_is_kept(uint32_t type)
{
	return sideband_type(type);
}

static void read_body(const struct parser *parser, uint32_t type, uint32_t event)
{
	struct pebt_sideband *record = parser->record;

	switch (record->type) {
	case PEBT_MAP:
		read_mapping(parser, type == RECORD_MMAP2);
		break;
	case PEBT_NAME:
		read_thread(parser->bytes, record);
		record->name = cursor_string(parser->bytes, "name");
		record->type = parser->misc & MISC_COMM_EXEC ? PEBT_EXEC : PEBT_NAME;
		break;
	case PEBT_FORK:
	case PEBT_EXIT:
		read_task(parser);
		break;
	case PEBT_LOST:
		read_event_id(parser);
		record->count = cursor_u64(parser->bytes, "count");
		break;
	case PEBT_LOST_SAMPLES:
		set_event(parser, event);
		record->count = cursor_u64(parser->bytes, "count");
		break;
	case PEBT_THROTTLE:
	case PEBT_UNTHROTTLE:
		read_own_time(parser);
		read_event_id(parser);
		break;
	case PEBT_TOTAL:
		set_event(parser, event);
		read_thread(parser->bytes, record);
		break;
	case PEBT_SWITCH_IN:
		read_switch(parser, type == RECORD_SWITCH_CPU_WIDE);
		break;
	default:
		read_kernel_symbol(parser);
	}
}

int perf_sideband_decode(const struct perf_events *events, uint32_t event,
			 struct perf_record *record, struct sideband_draft *draft,
			 struct pebt_error *err)
{
	const struct parser parser = { .events = events,
				       .bytes = &record->bytes,
				       .misc = record->misc,
				       .draft = draft,
				       .record = sideband_draft_start(
					       draft, sideband_type(record->type)) };
	unsigned privilege = record->misc & MISC_PRIVILEGE_MASK;

	if (privilege == PEBT_PRIVILEGE_GUEST_KERNEL || privilege == PEBT_PRIVILEGE_GUEST_USER)
		draft->record.flags = PEBT_SIDEBAND_GUEST;
	read_trailer(&parser, &events->layouts.items[event == NO_EVENT ? 0 : event]);
	read_body(&parser, record->type, event);
	return cursor_check(&record->bytes, err);
}

void perf_record_omit(uint32_t type, struct description *description)
{
	static const char *const names[] = {
		[RECORD_AUX] = "AUX buffer notices",
		[RECORD_ITRACE_START] = "instruction-trace start records",
		[RECORD_NAMESPACES] = "namespace records",
		[RECORD_BPF_EVENT] = "BPF program records",
		[RECORD_CGROUP] = "cgroup paths",
		[RECORD_TEXT_POKE] = "kernel text changes",
		[RECORD_AUX_OUTPUT_HW_ID] = "AUX hardware ids",
		[RECORD_TRACING_DATA] = "tracepoint descriptions",
		[RECORD_AUXTRACE] = "instruction-trace buffers (Intel PT, CoreSight or SPE)",
		[RECORD_AUXTRACE_ERROR] = "instruction-trace errors",
		[RECORD_STAT] = "perf stat counts",
	};
	char unknown[sizeof("records of unknown type 4294967295")];

	if (type < COUNT_OF(names) && names[type]) {
		description_omit(description, names[type], 1);
		return;
	}
	snprintf(unknown, sizeof(unknown), "records of unknown type %" PRIu32, type);
	description_omit(description, unknown, 1);
}
