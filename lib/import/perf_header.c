/* SPDX-License-Identifier: MIT */
/* The parts of a perf.data file around its records: the header, the events and the features. */
#include "import/perf_file.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/error.h"

#define BIG_ENDIAN_MAGIC "2ELIFREP"

enum {
	MAGIC_SIZE = 8,
	MAX_SECTION_SIZE = 32 << 20, /* also the farthest that a pipe is read ahead */
	MAX_IDS = 1 << 22,
};

static bool starts_with(struct cursor start, const char *magic)
{
	const uint8_t *bytes = cursor_bytes(&start, MAGIC_SIZE, "magic");

	return bytes && memcmp(bytes, magic, MAGIC_SIZE) == 0;
}

bool looks_like_perf_data(struct cursor start)
{
	return starts_with(start, PERF_MAGIC) || starts_with(start, BIG_ENDIAN_MAGIC);
}

static struct file_section read_section_entry(struct cursor *bytes)
{
	struct file_section section = { .offset = cursor_u64(bytes, "section offset") };

	section.size = cursor_u64(bytes, "section size");
	return section;
}

static int copy_ahead(struct input *input, struct file_section section, uint8_t *copy,
		      struct pebt_error *err)
{
	uint64_t distance = section.offset - input->offset;
	struct cursor ahead;
	const uint8_t *bytes;
	int ret;

	if (distance > MAX_SECTION_SIZE)
		return error_set(err, PEBT_EFORMAT,
				 "%s: offset 0x%" PRIx64
				 " cannot be reached in a pipe; give the file by name",
				 input->name, section.offset);
	ret = input_peek(input, (size_t)(distance + section.size), &ahead, err);
	if (ret < 0)
		return ret;
	cursor_bytes(&ahead, distance, "what comes before");
	bytes = cursor_bytes(&ahead, section.size, "section");
	if (cursor_ok(&ahead))
		memcpy(copy, bytes, (size_t)section.size);
	return cursor_ok(&ahead);
}

/* `what` is a plural noun. The bytes are put in `storage`. */
static int read_section(struct input *input, struct file_section section, const char *what,
			struct buffer *storage, struct cursor *bytes, struct pebt_error *err)
{
	int ret = 1;

	if (section.size > MAX_SECTION_SIZE)
		return error_set(err, PEBT_EFORMAT,
				 "%s: offset 0x%" PRIx64 ": the %s claim %" PRIu64
				 " bytes, and the limit is %d",
				 input->name, section.offset, what, section.size, MAX_SECTION_SIZE);
	buffer_clear(storage);
	if (!buffer_extend(storage, (size_t)section.size))
		return error_no_memory(err);
	if (section.size && input->seekable)
		ret = input_read_at(input, section.offset, storage->data, storage->size, err);
	else if (section.size)
		ret = copy_ahead(input, section, storage->data, err);
	if (ret == 0)
		return error_set(err, PEBT_ETRUNCATED,
				 "%s: offset 0x%" PRIx64
				 ": the file stops before the end of its %s",
				 input->name, section.offset, what);
	*bytes = cursor_over(storage->data, storage->size);
	return ret < 0 ? ret : 0;
}

static int add_event(struct perf_stream *stream, struct cursor attr, struct cursor ids,
		     struct pebt_error *err)
{
	int event = perf_events_add(&stream->events, attr, &stream->ingest->description, err);

	if (event >= 0 && stream->events.ids.count + cursor_left(&ids) / sizeof(uint64_t) > MAX_IDS)
		event = error_set(err, PEBT_EFORMAT, "there are more than %d event ids", MAX_IDS);
	if (event < 0) {
		error_add_context(err, "%s", stream->name);
		return event;
	}
	while (cursor_left(&ids) >= sizeof(uint64_t))
		if (!perf_events_add_id(&stream->events, cursor_u64(&ids, "id"), (uint32_t)event))
			return error_no_memory(err);
	return 0;
}

static int read_events(struct input *input, const struct perf_header *header,
		       struct perf_stream *stream, struct pebt_error *err)
{
	struct buffer table_bytes = { 0 }, id_bytes = { 0 };
	struct cursor table, ids;
	int ret = read_section(input, header->attrs, "event attributes", &table_bytes, &table, err);

	while (ret == 0 && cursor_left(&table)) {
		struct cursor attr = cursor_slice(
			&table, header->attr_entry_size - SECTION_ENTRY_SIZE, "attributes");

		ret = read_section(input, read_section_entry(&table), "event ids", &id_bytes, &ids,
				   err);
		if (ret == 0)
			ret = add_event(stream, attr, ids, err);
	}
	buffer_free(&table_bytes);
	buffer_free(&id_bytes);
	return ret;
}

static void parse_header(struct cursor *bytes, struct perf_header *header)
{
	uint64_t size;

	cursor_bytes(bytes, MAGIC_SIZE, "magic");
	size = cursor_u64(bytes, "header size");
	*header = (struct perf_header){ .is_piped = size == PERF_PIPED_HEADER_SIZE,
					.data.offset = size };
	if (header->is_piped)
		return;
	header->attr_entry_size = cursor_u64(bytes, "attribute size");
	header->attrs = read_section_entry(bytes);
	header->data = read_section_entry(bytes);
	read_section_entry(bytes);
	for (int i = 0; i < FEATURE_WORDS && size >= PERF_HEADER_SIZE; i++)
		header->features[i] = cursor_u64(bytes, "feature bits");
	if (header->attr_entry_size <= SECTION_ENTRY_SIZE || !header->attrs.size ||
	    header->attrs.size % header->attr_entry_size)
		cursor_reject(bytes, "the attribute size", "does not fit the table of events");
	if (header->data.offset < bytes->position || header->data.size >= ~header->data.offset)
		cursor_reject(bytes, "the data section", "lies outside any file");
}

int perf_header_read(struct input *input, struct perf_header *header, struct perf_stream *stream,
		     struct pebt_error *err)
{
	struct cursor bytes;
	int ret = input_peek(input, PERF_HEADER_SIZE, &bytes, err);

	if (ret < 0)
		return ret;
	if (starts_with(bytes, BIG_ENDIAN_MAGIC))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "%s: recordings from big-endian machines cannot be read",
				 input->name);
	parse_header(&bytes, header);
	ret = cursor_check(&bytes, err);
	if (ret < 0) {
		error_add_context(err, "%s: the perf.data header is damaged or cut short",
				  input->name);
		return ret;
	}
	return header->is_piped ? 0 : read_events(input, header, stream, err);
}

int perf_header_read_attr_record(struct perf_record *record, struct perf_stream *stream,
				 struct pebt_error *err)
{
	struct cursor start = record->bytes, attr;
	uint32_t size;

	cursor_u32(&start, "type");
	size = cursor_u32(&start, "attribute size");
	attr = cursor_slice(&record->bytes, size ? size : MIN_ATTR_SIZE, "attributes");
	if (!cursor_ok(&record->bytes))
		return error_set(err, PEBT_EFORMAT,
				 "%s: an event's attributes claim %" PRIu32
				 " bytes in a record of %u",
				 stream->name, size, record->size);
	return add_event(stream, attr, record->bytes, err);
}

static int read_feature(struct input *input, unsigned feature, struct file_section section,
			struct perf_stream *stream, struct buffer *storage, struct pebt_error *err)
{
	struct cursor bytes;
	int ret;

	if (!perf_feature_is_wanted(&stream->features, feature)) {
		/* Its last byte shows whether the file is whole. */
		if (!section.size || section.size > MAX_SECTION_SIZE)
			return 0;
		section = (struct file_section){ .offset = section.offset + section.size - 1,
						 .size = 1 };
		ret = read_section(input, section, "header sections", storage, &bytes, err);
	} else {
		ret = read_section(input, section, "header sections", storage, &bytes, err);
		if (ret == 0)
			perf_feature_decode(&stream->features, feature, bytes);
	}
	if (ret != -PEBT_EFORMAT)
		return ret;
	description_omit(&stream->ingest->description, "malformed header sections", 1);
	return 0;
}

int perf_header_read_features(struct input *input, const struct perf_header *header,
			      struct perf_stream *stream, struct pebt_error *err)
{
	struct file_section section = { .offset = header->data.offset + header->data.size };
	struct buffer table_bytes = { 0 }, storage = { 0 };
	struct cursor table;
	int ret;

	for (int i = 0; i < FEATURE_WORDS; i++)
		section.size += (uint64_t)bit_count(header->features[i]) * SECTION_ENTRY_SIZE;
	ret = read_section(input, section, "header sections", &table_bytes, &table, err);
	for (unsigned feature = 0; feature < FEATURE_WORDS * 64 && ret == 0; feature++)
		if (perf_header_has(header, feature))
			ret = read_feature(input, feature, read_section_entry(&table), stream,
					   &storage, err);
	buffer_free(&table_bytes);
	buffer_free(&storage);
	return ret;
}
