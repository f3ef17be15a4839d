/* SPDX-License-Identifier: MIT */
/* Traces as later versions might write them. */
#include <pebt/reader.h>
#include <stdio.h>

#include "../support/tap.h"
#include "base/crc32c.h"
#include "base/numbers.h"
#include "format/columns/column_reader.h"
#include "format/columns/recording_codec.h"
#include "format/write/chunk_writer.h"

static struct pebt_error err;

/* Gives the first failure, or the number of records. */
static int read_all(void)
{
	const struct pebt_record *record;
	struct pebt_reader *reader;
	int count = 0, ret = pebt_reader_open(scratch_path(), NULL, &reader, &err);

	if (ret < 0)
		return ret;
	while ((ret = pebt_reader_next(reader, &record, &err)) > 0)
		count++;
	pebt_reader_close(reader);
	return ret < 0 ? ret : count;
}

/* A chunk that holds a recording with a field of unknown tag, and then a column of unknown name. */
static void write_trace(uint32_t chunk_type, uint8_t column_flags)
{
	const struct pebt_recording recording = { .size = sizeof(recording), .id = "an id" };
	struct column_writer columns = { 0 };
	struct buffer encoded = { 0 };
	struct chunk_writer writer;
	struct output output;

	CHECK_EQUAL(recording_encode(&recording, 0, &encoded, NULL), 0);
	buffer_put_varint(&encoded, 999);
	buffer_put_sized(&encoded, "value", 5);
	column_writer_start(&columns, 0);
	column_write_bytes(&columns, RECORDING_COLUMN, &encoded, TEXTURE_TEXT);
	buffer_put(&columns.payload, "next", COLUMN_NAME_SIZE);
	buffer_put_le(&columns.payload, column_flags, 1);
	buffer_put_sized(&columns.payload, "", 0);

	memset(&writer, 0, sizeof(writer));
	CHECK_EQUAL(output_open(&output, scratch_path(), NULL), 0);
	CHECK_EQUAL(chunk_writer_open(&writer, &output, NULL), 0);
	CHECK_EQUAL(chunk_writer_put(&writer, chunk_type, &columns, NULL, NULL), 0);
	CHECK_EQUAL(chunk_writer_finish(&writer, 0, NULL), 0);
	chunk_writer_close(&writer);
	column_writer_free(&columns);
	buffer_free(&encoded);
}

/* Sets a 16-bit field of the header at `start`, and mends the checksum that ends that header. */
static void patch_header(long start, size_t size, size_t field, uint16_t value)
{
	FILE *file = fopen(scratch_path(), "r+b");
	uint8_t header[CHUNK_HEADER_SIZE];

	CHECK(file && fseek(file, start, SEEK_SET) == 0 && fread(header, size, 1, file) == 1);
	store_le(header + field, value, sizeof(value));
	store_le(header + size - 4, crc32c(0, header, size - 4), 4);
	CHECK(fseek(file, start, SEEK_SET) == 0 && fwrite(header, size, 1, file) == 1);
	CHECK(fclose(file) == 0);
}

static void optional_additions_are_skipped(void)
{
	write_trace(CHUNK_RECORDING, 0);
	patch_header(0, FILE_HEADER_SIZE, 10, FORMAT_MINOR + 7);
	CHECK_EQUAL(read_all(), 1);
	write_trace(TAG('N', 'E', 'X', 'T'), 0);
	patch_header(FILE_HEADER_SIZE, CHUNK_HEADER_SIZE, 12, 0);
	CHECK_EQUAL(read_all(), 0);
}

static void a_required_column_is_refused_by_name(void)
{
	write_trace(CHUNK_RECORDING, COLUMN_REQUIRED);
	CHECK_EQUAL(read_all(), -PEBT_EVERSION);
	CHECK_CONTAINS(err.text, "'next'");
}

static void a_required_chunk_is_refused_by_name(void)
{
	write_trace(TAG('N', 'E', 'X', 'T'), 0);
	patch_header(FILE_HEADER_SIZE, CHUNK_HEADER_SIZE, 12, CHUNK_REQUIRED);
	CHECK_EQUAL(read_all(), -PEBT_EVERSION);
	CHECK_CONTAINS(err.text, "'NEXT'");
}

static void a_newer_major_version_is_refused(void)
{
	write_trace(CHUNK_RECORDING, 0);
	patch_header(0, FILE_HEADER_SIZE, 8, FORMAT_MAJOR + 1);
	CHECK_EQUAL(read_all(), -PEBT_EVERSION);
	CHECK_CONTAINS(err.text, "newer");
}

int main(void)
{
	static const struct test tests[] = {
		TEST(optional_additions_are_skipped),
		TEST(a_required_column_is_refused_by_name),
		TEST(a_required_chunk_is_refused_by_name),
		TEST(a_newer_major_version_is_refused),
	};

	return RUN_TESTS(tests);
}
