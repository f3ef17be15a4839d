/* SPDX-License-Identifier: MIT */
#include "format/columns/recording_codec.h"

#include "base/array.h"
#include "base/error.h"
#include "base/sized_struct.h"
#include "format/columns/column_writer.h"

enum field_type {
	FIELD_U32,
	FIELD_U64,
	FIELD_STRING,
	FIELD_BYTES,
	FIELD_ID,
	FIELD_FACT,
	FIELD_STRUCT, /* a pointer to a struct */
	FIELD_LIST,   /* a pointer to pointers, and a count */
};

struct field {
	enum field_type type;
	size_t offset;
	const struct layout *item;
	size_t count_offset;
};

/* A field's tag is its place in the table, counted from 1. So tables only grow at their end. */
struct layout {
	const char *name;
	size_t size;
	const struct field *fields;
	size_t field_count;
};

#define FIELD(kind, member)                                                                        \
	{                                                                                          \
		.type = FIELD_##kind, .offset = offsetof(struct OWNER, member)                     \
	}
#define LIST(member, count, layout)                                                                \
	{                                                                                          \
		FIELD_LIST, offsetof(struct OWNER, member), &(layout),                             \
			offsetof(struct OWNER, count)                                              \
	}
#define LAYOUT(type, fields)                                                                       \
	{                                                                                          \
#type, sizeof(struct type), fields, COUNT_OF(fields)                               \
	}

#define OWNER pebt_core_type
static const struct field core_type_fields[] = {
	FIELD(STRING, name),
	FIELD(STRING, cpus),
	FIELD(FACT, lbr_depth),
	FIELD(FACT, perf_capabilities),
};
static const struct layout core_type_layout = LAYOUT(pebt_core_type, core_type_fields);
#undef OWNER

#define OWNER pebt_cpu
static const struct field cpu_fields[] = {
	FIELD(STRING, architecture), FIELD(STRING, vendor),
	FIELD(STRING, brand),        FIELD(STRING, identifier),
	FIELD(FACT, family),         FIELD(FACT, model),
	FIELD(FACT, stepping),       FIELD(FACT, count),
	FIELD(FACT, pebs_format),    FIELD(FACT, pebs_groups),
	FIELD(FACT, pebs_trap),      FIELD(FACT, lbr_format),
	FIELD(FACT, lbr_depth),      FIELD(FACT, perf_capabilities),
	FIELD(FACT, tsc_zero),       FIELD(FACT, tsc_mult),
	FIELD(FACT, tsc_shift),      LIST(core_types, core_type_count, core_type_layout),
};
static const struct layout cpu_layout = LAYOUT(pebt_cpu, cpu_fields);
#undef OWNER

#define OWNER pebt_event
static const struct field event_fields[] = {
	FIELD(STRING, name),      FIELD(STRING, core_type),  FIELD(U32, type),
	FIELD(U64, config),       FIELD(U64, config1),       FIELD(U64, config2),
	FIELD(U64, period),       FIELD(U64, frequency),     FIELD(U32, precision),
	FIELD(U32, privilege),    FIELD(U32, branch_source), FIELD(U64, branch_filter),
	FIELD(U32, group),        FIELD(BYTES, perf_attr),   FIELD(U64, time_enabled),
	FIELD(U64, time_running), FIELD(U64, details),       FIELD(STRING, model),
};
static const struct layout event_layout = LAYOUT(pebt_event, event_fields);
#undef OWNER

#define OWNER pebt_omission
static const struct field omission_fields[] = {
	FIELD(STRING, what),
	FIELD(U64, count),
};
static const struct layout omission_layout = LAYOUT(pebt_omission, omission_fields);
#undef OWNER

#define OWNER pebt_region
static const struct field region_fields[] = {
	FIELD(STRING, name),
	FIELD(U32, parent),
	FIELD(U64, entries),
};
static const struct layout region_layout = LAYOUT(pebt_region, region_fields);
#undef OWNER

#define OWNER pebt_label
static const struct field label_fields[] = {
	FIELD(STRING, key),
	FIELD(STRING, value),
};
static const struct layout label_layout = LAYOUT(pebt_label, label_fields);
#undef OWNER

#define OWNER pebt_recording
static const struct field recording_fields[] = {
	FIELD(ID, id),
	FIELD(U32, flags),
	FIELD(STRING, source),
	FIELD(STRING, tool),
	FIELD(STRING, command),
	FIELD(STRING, host),
	FIELD(STRING, kernel),
	FIELD(U64, time_origin),
	FIELD(U64, start_time),
	{ .type = FIELD_STRUCT, .offset = offsetof(struct OWNER, cpu), .item = &cpu_layout },
	LIST(events, event_count, event_layout),
	LIST(omissions, omission_count, omission_layout),
	FIELD(U32, ending),
	FIELD(U32, ending_code),
	FIELD(U64, key_id),
	FIELD(STRING, isa),
	FIELD(STRING, within),
	LIST(regions, region_count, region_layout),
	FIELD(STRING, commit),
	FIELD(STRING, parent_commit),
	FIELD(U64, commit_time),
	FIELD(U32, is_modified),
	LIST(labels, label_count, label_layout),
	LIST(settings, setting_count, label_layout),
};
static const struct layout recording_layout = LAYOUT(pebt_recording, recording_fields);
#undef OWNER

union any_struct {
	struct pebt_core_type core_type;
	struct pebt_cpu cpu;
	struct pebt_event event;
	struct pebt_omission omission;
	struct pebt_region region;
	struct pebt_label label;
	struct pebt_recording recording;
};

static const void *load_pointer(const void *member)
{
	const void *pointer;

	memcpy(&pointer, member, sizeof(pointer));
	return pointer;
}

static void store_pointer(void *member, const void *pointer)
{
	memcpy(member, &pointer, sizeof(pointer));
}

static void put_field(struct buffer *out, size_t tag, const struct buffer *value)
{
	buffer_put_varint(out, tag);
	buffer_put_sized(out, value->data, value->size);
	out->failed |= value->failed;
}

/* Returns false for the default value, which a reader assumes when the field is left out. */
static bool encode_value(enum field_type type, const void *member, struct buffer *value)
{
	const struct pebt_fact *fact = member;
	const struct pebt_bytes *bytes = member;
	const char *text;
	uint64_t number;

	switch (type) {
	case FIELD_U32:
	case FIELD_U64:
		number = type == FIELD_U32 ? *(const uint32_t *)member : *(const uint64_t *)member;
		buffer_put_varint(value, number);
		return number;
	case FIELD_STRING:
		text = load_pointer(member);
		buffer_put_string(value, text);
		return text;
	case FIELD_BYTES:
		buffer_put(value, bytes->data, bytes->size);
		return bytes->size;
	case FIELD_FACT:
		buffer_put_varint(value, fact->origin);
		buffer_put_varint(value, fact->value);
		return fact->origin != PEBT_UNKNOWN;
	default:
		buffer_put(value, member, PEBT_RECORDING_ID_SIZE);
		return true;
	}
}

/* NOLINTBEGIN(misc-no-recursion): the layouts, not the input, set the depth, which is three. */
static int encode_struct(const struct layout *layout, const void *theirs, struct buffer *out,
			 struct pebt_error *err);

static int encode_items(const struct field *field, size_t tag, const char *owner,
			struct buffer *out, struct pebt_error *err)
{
	const char *pointers = owner + field->offset;
	struct buffer value = { 0 };
	uint32_t count = 1;
	int ret = 0;

	if (field->type == FIELD_LIST) {
		pointers = load_pointer(pointers);
		memcpy(&count, owner + field->count_offset, sizeof(count));
	}
	if (count > MAX_RECORDING_LIST || (count && !pointers))
		return error_set(err, PEBT_EINVAL,
				 "a list of struct %s is missing or longer than %d",
				 field->item->name, MAX_RECORDING_LIST);
	for (size_t i = 0; i < count && ret == 0; i++) {
		buffer_clear(&value);
		ret = encode_struct(field->item, load_pointer(pointers + i * sizeof(void *)),
				    &value, err);
		put_field(out, tag, &value);
	}
	buffer_free(&value);
	return ret;
}

static int encode_struct(const struct layout *layout, const void *theirs, struct buffer *out,
			 struct pebt_error *err)
{
	union any_struct ours;
	struct buffer value = { 0 };
	int ret = sized_struct_copy(&ours, layout->size, theirs, layout->name, err);

	for (size_t i = 0; i < layout->field_count && ret == 0; i++) {
		const struct field *field = &layout->fields[i];

		buffer_clear(&value);
		if (field->item)
			ret = encode_items(field, i + 1, (const char *)&ours, out, err);
		else if (encode_value(field->type, (const char *)&ours + field->offset, &value))
			put_field(out, i + 1, &value);
	}
	buffer_free(&value);
	return ret;
}

static void decode_value(enum field_type type, struct cursor *value, struct arena *arena,
			 void *member)
{
	struct pebt_fact *fact = member;
	const uint8_t *id;

	switch (type) {
	case FIELD_U32:
		*(uint32_t *)member = cursor_count(value, UINT32_MAX, "number");
		break;
	case FIELD_U64:
		*(uint64_t *)member = cursor_varint(value, "number");
		break;
	case FIELD_STRING:
		store_pointer(member, arena_string(arena, cursor_string(value, "text")));
		break;
	case FIELD_BYTES:
		*(struct pebt_bytes *)member =
			(struct pebt_bytes){ .data = arena_copy(arena, value->data, value->size),
					     .size = value->size };
		break;
	case FIELD_FACT:
		fact->origin = cursor_count(value, UINT32_MAX, "origin");
		fact->value = cursor_varint(value, "number");
		break;
	default:
		id = cursor_bytes(value, PEBT_RECORDING_ID_SIZE, "id");
		if (id)
			memcpy(member, id, PEBT_RECORDING_ID_SIZE);
	}
}

/* Gives false at the end, or when the cursor has failed. */
static bool next_field(struct cursor *bytes, uint64_t *tag, struct cursor *value)
{
	if (!cursor_left(bytes))
		return false;
	*tag = cursor_varint(bytes, "field tag");
	*value = cursor_sized(bytes, "field");
	return cursor_ok(bytes);
}

static int decode_struct(const struct layout *layout, struct cursor bytes, struct arena *arena,
			 void *result, struct pebt_error *err);

static int decode_items(const struct field *field, size_t wanted_tag, struct cursor bytes,
			struct arena *arena, char *owner, struct pebt_error *err)
{
	ARRAY(void *) items = { 0 };
	struct cursor value;
	uint64_t tag;
	int ret = 0;

	while (ret == 0 && next_field(&bytes, &tag, &value)) {
		void *item;

		if (tag != wanted_tag)
			continue;
		item = arena_alloc(arena, field->item->size);
		if (!item || !array_append(&items, item))
			ret = error_no_memory(err);
		else if (items.count > MAX_RECORDING_LIST)
			ret = error_set(err, PEBT_ECORRUPT, "a list is over the limit");
		else
			ret = decode_struct(field->item, value, arena, item, err);
	}
	if (items.count && field->type == FIELD_STRUCT) {
		store_pointer(owner + field->offset, items.items[items.count - 1]);
	} else if (items.count) {
		uint32_t count = (uint32_t)items.count;

		store_pointer(owner + field->offset,
			      arena_copy(arena, items.items, count * sizeof(void *)));
		memcpy(owner + field->count_offset, &count, sizeof(count));
	}
	array_free(&items);
	return ret;
}

static int decode_struct(const struct layout *layout, struct cursor bytes, struct arena *arena,
			 void *result, struct pebt_error *err)
{
	struct cursor rest = bytes, value;
	uint64_t tag;
	int ret = 0;

	memcpy(result, &layout->size, sizeof(layout->size));
	while (ret == 0 && next_field(&rest, &tag, &value)) {
		if (tag - 1 < layout->field_count && !layout->fields[tag - 1].item)
			decode_value(layout->fields[tag - 1].type, &value, arena,
				     (char *)result + layout->fields[tag - 1].offset);
		ret = cursor_check(&value, err);
	}
	if (ret == 0)
		ret = cursor_check(&rest, err);
	for (size_t i = 0; i < layout->field_count && ret == 0; i++)
		if (layout->fields[i].item)
			ret = decode_items(&layout->fields[i], i + 1, bytes, arena, result, err);
	return ret;
}
/* NOLINTEND(misc-no-recursion) */

int recording_encode(const struct pebt_recording *recording, uint64_t revision, struct buffer *out,
		     struct pebt_error *err)
{
	int ret;

	buffer_put_varint(out, revision);
	ret = encode_struct(&recording_layout, recording, out, err);
	if (ret == 0 && out->failed)
		return error_no_memory(err);
	if (ret == 0 && out->size > MAX_RECORDING_SIZE)
		return error_set(err, PEBT_EINVAL, "a recording's description is over %d bytes",
				 MAX_RECORDING_SIZE);
	return ret;
}

int recording_decode(struct cursor bytes, struct arena *arena, struct stored_recording *stored,
		     struct pebt_error *err)
{
	static const struct pebt_cpu unknown_cpu = { .size = sizeof(unknown_cpu) };
	int ret;

	if (bytes.size > MAX_RECORDING_SIZE)
		cursor_reject(&bytes, "size", "is over the limit");
	*stored = (struct stored_recording){ .revision = cursor_varint(&bytes, "revision"),
					     .recording.cpu = &unknown_cpu };
	ret = decode_struct(&recording_layout, bytes, arena, &stored->recording, err);
	if (ret < 0)
		error_add_context(err, "column '" RECORDING_COLUMN "'");
	return ret == 0 && arena->failed ? error_no_memory(err) : ret;
}

void recording_write_columns(struct column_writer *writer, const struct buffer *encoded,
			     bool has_counts)
{
	column_write_bytes(writer, RECORDING_COLUMN, encoded, TEXTURE_TEXT);
	if (has_counts)
		column_write_bytes(writer, COUNTS_COLUMN,
				   &(struct buffer){ .data = (uint8_t[]){ 1 }, .size = 1 },
				   TEXTURE_PLAIN);
}
