/* SPDX-License-Identifier: MIT */
/* Splits the data of a perf.data file into records, and unpacks the compressed ones. */
#include "import/perf_file.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/error.h"

enum {
	UNPACK_STEP = 1 << 17,
	MAX_TEXT_LINE = 4096,
	/* Real types are small, so a type this large is four bytes of text. */
	LEAST_TEXT_TYPE = 0x09000000,
};

static int fail(const struct perf_records *records, enum pebt_errcode code, const char *cause,
		struct pebt_error *err)
{
	return error_set(err, code, "%s: offset 0x%" PRIx64 ": %s", records->input->name,
			 records->offset, cause);
}

static bool is_whole(const struct perf_record *record)
{
	return cursor_ok(&record->bytes) && record->bytes.size == record->size;
}

/* One zstd stream runs through all the compressed records, and a record may straddle two. */
static int unpack_more(struct perf_records *records, struct pebt_error *err)
{
	struct buffer *unpacked = &records->unpacked;
	ZSTD_inBuffer in = { .src = records->compressed.data,
			     .size = records->compressed.size,
			     .pos = records->compressed.position };
	ZSTD_outBuffer out = { .size = UNPACK_STEP };

	unpacked->size -= records->unpacked_used;
	if (unpacked->size)
		memmove(unpacked->data, unpacked->data + records->unpacked_used, unpacked->size);
	records->unpacked_used = 0;
	if (!records->zstd)
		records->zstd = ZSTD_createDCtx();
	out.dst = buffer_extend(unpacked, out.size);
	if (!records->zstd || !out.dst)
		return error_no_memory(err);
	if (ZSTD_isError(ZSTD_decompressStream(records->zstd, &out, &in)))
		return fail(records, PEBT_ECORRUPT,
			    "a compressed record is damaged; the rest is lost", err);
	unpacked->size -= out.size - out.pos;
	records->compressed.position = in.pos;
	records->unpacking = in.pos < in.size || out.pos == out.size;
	return 0;
}

static int next_unpacked(struct perf_records *records, struct perf_record *record,
			 struct pebt_error *err)
{
	for (;;) {
		size_t left = records->unpacked.size - records->unpacked_used;
		int ret;

		if (left >= RECORD_HEADER_SIZE) {
			*record = perf_record_at(
				cursor_over(records->unpacked.data + records->unpacked_used, left));
			if (record->size < RECORD_HEADER_SIZE)
				return fail(records, PEBT_ECORRUPT,
					    "a compressed record holds one that is too small; the "
					    "rest is lost",
					    err);
			if (is_whole(record)) {
				records->unpacked_used += record->size;
				return 1;
			}
		}
		if (!records->unpacking)
			return 0;
		ret = unpack_more(records, err);
		if (ret < 0)
			return ret;
	}
}

static int start_unpacking(struct perf_records *records, struct perf_record *record,
			   struct pebt_error *err)
{
	struct cursor *bytes = &record->bytes;
	uint64_t size =
		record->type == RECORD_COMPRESSED2 ? cursor_u64(bytes, "size") : cursor_left(bytes);

	records->compressed = cursor_slice(bytes, size, "compressed data");
	records->unpacking = true;
	if (!cursor_ok(bytes))
		return fail(records, PEBT_ECORRUPT,
			    "a compressed record claims more than it holds; the rest is lost", err);
	return 0;
}

/* Gives 1 if a line of text was there. perf's messages land in a piped recording with `2>&1`. */
static int skip_text_line(struct perf_records *records, struct pebt_error *err)
{
	struct cursor bytes;
	uint8_t byte = 0;
	int ret = input_peek(records->input, MAX_TEXT_LINE, &bytes, err);

	if (ret < 0)
		return ret;
	while (byte != '\n' && cursor_left(&bytes) && bytes.position < MAX_TEXT_LINE) {
		byte = cursor_u8(&bytes, "text");
		if (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t')
			return 0;
	}
	input_consume(records->input, bytes.position);
	records->text_lines++;
	return 1;
}

static uint64_t payload_size(struct perf_record record)
{
	if (record.type == RECORD_TRACING_DATA)
		return cursor_u32(&record.bytes, "size");
	return record.type == RECORD_AUXTRACE ? cursor_u64(&record.bytes, "size") : 0;
}

static int skip_payload(struct perf_records *records, struct pebt_error *err)
{
	int ret;

	if (records->payload > records->end - records->input->offset)
		return fail(records, PEBT_ECORRUPT,
			    "a record runs past the end of the data; the rest is lost", err);
	ret = input_read(records->input, NULL, records->payload, err);
	records->payload = 0;
	return ret == 0 ? fail(records, PEBT_ETRUNCATED, "the file stops inside a record", err)
			: ret;
}

static int reach_end(const struct perf_records *records, struct pebt_error *err)
{
	if (records->end != UNTIL_END_OF_FILE && records->offset < records->end)
		return fail(records, PEBT_ETRUNCATED, "the file stops before the end of its data",
			    err);
	if (records->unpacked_used < records->unpacked.size)
		return fail(records, PEBT_ETRUNCATED, "the compressed data stops inside a record",
			    err);
	return 0;
}

static int read_header(struct perf_records *records, struct perf_record *record,
		       struct pebt_error *err)
{
	for (;;) {
		struct cursor bytes;
		int ret = input_peek(records->input, RECORD_HEADER_SIZE, &bytes, err);

		records->offset = records->input->offset;
		if (ret < 0)
			return ret;
		if (records->offset >= records->end || !bytes.size)
			return reach_end(records, err);
		*record = perf_record_at(bytes);
		if (!records->is_piped ||
		    (record->type < LEAST_TEXT_TYPE &&
		     !(records->text_lines && bytes.size < sizeof(record->type))))
			return 1;
		ret = skip_text_line(records, err);
		if (ret <= 0)
			return ret < 0 ? ret
				       : fail(records, PEBT_ECORRUPT,
					      "this is not a record; the rest is lost", err);
	}
}

static int next_stored(struct perf_records *records, struct perf_record *record,
		       struct pebt_error *err)
{
	int ret = records->payload ? skip_payload(records, err) : 1;

	if (ret > 0)
		ret = read_header(records, record, err);
	if (ret <= 0)
		return ret;
	if (cursor_ok(&record->bytes) &&
	    (record->size < RECORD_HEADER_SIZE || record->size > records->end - records->offset))
		return fail(records, PEBT_ECORRUPT,
			    "a record has an impossible size; the rest is lost", err);
	if (!is_whole(record)) {
		struct cursor bytes;

		ret = input_peek(records->input, record->size, &bytes, err);
		if (ret < 0)
			return ret;
		*record = perf_record_at(bytes);
		if (!is_whole(record))
			return fail(records, PEBT_ETRUNCATED, "the file stops inside a record",
				    err);
	}
	input_consume(records->input, record->size);
	records->payload = payload_size(*record);
	return 1;
}

int perf_records_next(struct perf_records *records, struct perf_record *record,
		      struct pebt_error *err)
{
	for (;;) {
		int ret = next_unpacked(records, record, err);

		if (ret != 0)
			return ret;
		ret = next_stored(records, record, err);
		if (ret <= 0 ||
		    (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2))
			return ret;
		ret = start_unpacking(records, record, err);
		if (ret < 0)
			return ret;
	}
}

void perf_records_free(struct perf_records *records)
{
	ZSTD_freeDCtx(records->zstd);
	buffer_free(&records->unpacked);
}
