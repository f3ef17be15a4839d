/* SPDX-License-Identifier: MIT */
#include "render/views/dump_sideband.h"

#include "model/draft.h"
#include "model/object_list.h"

static const char *type_name(uint32_t type)
{
	static const char *const names[] = {
		"unknown", "mmap",      "comm",         "exec",          "fork",
		"exit",    "lost",      "lost_samples", "throttle",      "unthrottle",
		"total",   "switch_in", "switch_out",   "kernel_symbol", "gap",
	};

	return names[type < COUNT_OF(names) ? type : 0];
}

static void dump_mapping(struct fields *out, const struct pebt_sideband *map,
			 const struct catalog *catalog)
{
	const struct pebt_object *object =
		map->object ? catalog_object(catalog, map->object) : NULL;

	field_hex(out, "start", true, map->start);
	field_hex(out, "length", true, map->length);
	field_hex(out, "offset", true, map->offset);
	field_bool(out, "executable", true, map->protection & PROTECTION_EXECUTE);
	field_bool(out, "kernel", true, map->flags & PEBT_SIDEBAND_KERNEL);
	field_text(out, "object", object ? object->path : NULL);
	field_text(out, "build_id",
		   object && object->build_id.size ? build_id_text(object->build_id).text : NULL);
	field_text(out, "anchor", object ? object->anchor : NULL);
	field_number(out, "inode", map->inode, map->inode);
}

static void dump_body(struct fields *out, const struct pebt_sideband *record,
		      const struct catalog *catalog)
{
	switch (record->type) {
	case PEBT_MAP:
		dump_mapping(out, record, catalog);
		break;
	case PEBT_NAME:
	case PEBT_EXEC:
		field_text(out, "comm", record->name);
		break;
	case PEBT_FORK:
	case PEBT_EXIT:
		field_signed(out, "parent_pid", true, record->parent_pid);
		field_signed(out, "parent_tid", true, record->parent_tid);
		break;
	case PEBT_LOST:
	case PEBT_LOST_SAMPLES:
	case PEBT_TOTAL:
		field_number(out, "count", true, record->count);
		field_number(out, "time_enabled", record->time_enabled, record->time_enabled);
		field_number(out, "time_running", record->time_enabled, record->time_running);
		break;
	case PEBT_SWITCH_IN:
	case PEBT_SWITCH_OUT:
		field_signed(out, "other_pid", record->parent_pid >= 0, record->parent_pid);
		field_signed(out, "other_tid", record->parent_tid >= 0, record->parent_tid);
		field_bool(out, "preempted", record->type == PEBT_SWITCH_OUT,
			   record->flags & PEBT_SIDEBAND_PREEMPTED);
		break;
	case PEBT_KERNEL_SYMBOL:
		field_hex(out, "start", true, record->start);
		field_hex(out, "length", true, record->length);
		field_text(out, "name", record->name);
		field_bool(out, "removed", true, record->flags & PEBT_SIDEBAND_REMOVED);
		break;
	default:
		break;
	}
}

void dump_sideband(struct fields *out, const struct pebt_sideband *record,
		   const struct catalog *catalog)
{
	fields_begin(out, type_name(record->type));
	field_number(out, "recording", out->as_json || record->recording, record->recording);
	field_number(out, "time", record->has & PEBT_HAS_TIME, record->time);
	field_number(out, "cpu", record->has & PEBT_HAS_CPU, record->cpu);
	field_signed(out, "pid", record->has & PEBT_HAS_THREAD, record->pid);
	field_signed(out, "tid", record->has & PEBT_HAS_THREAD, record->tid);
	if (record->has & PEBT_HAS_EVENT)
		field_text(
			out, "event",
			catalog_recording(catalog, record->recording)->events[record->event]->name);
	if (record->flags & PEBT_SIDEBAND_GUEST)
		field_bool(out, "guest", true, true);
	dump_body(out, record, catalog);
	fields_end(out);
}
