/* SPDX-License-Identifier: MIT */
/* The names and numbers are those of parquet.thrift. */
#include "export/parquet/column_chunk.h"

#include <zlib.h>

#include "base/error.h"

enum {
	DATA_PAGE = 0,
	DICTIONARY_PAGE = 2,
	CODEC_ZSTD = 6,

	COMPRESSION_LEVEL = 3,
};

/* The ids of fields. */
enum {
	PAGE_TYPE = 1,
	PAGE_RAW_SIZE = 2,
	PAGE_PACKED_SIZE = 3,
	PAGE_CRC = 4,
	PAGE_DATA_HEADER = 5,
	PAGE_DICTIONARY_HEADER = 7,

	HEADER_VALUES = 1, /* these two are the same in both headers */
	HEADER_ENCODING = 2,
	HEADER_DEFINITION_ENCODING = 3,
	HEADER_REPETITION_ENCODING = 4,

	CHUNK_FILE_OFFSET = 2,
	CHUNK_METADATA = 3,

	METADATA_TYPE = 1,
	METADATA_ENCODINGS = 2,
	METADATA_PATH = 3,
	METADATA_CODEC = 4,
	METADATA_VALUES = 5,
	METADATA_RAW_SIZE = 6,
	METADATA_PACKED_SIZE = 7,
	METADATA_DATA_OFFSET = 9,
	METADATA_DICTIONARY_OFFSET = 11,
	METADATA_STATISTICS = 12,

	STATISTICS_NULLS = 3,
	STATISTICS_MAX = 5,
	STATISTICS_MIN = 6,
};

/* What the footer says of a chunk, beyond its pages' contents. */
struct written_chunk {
	const struct table_column *column;
	uint64_t rows, nulls;
	uint64_t start, data_start, end;
	uint64_t raw_bytes;
};

static int compress_page(struct column_chunk_writer *writer, const struct buffer *raw,
			 struct pebt_error *err)
{
	size_t size = ZSTD_compressBound(raw->size);

	if (size > INT32_MAX)
		return error_set(err, PEBT_ELIMIT, "%s: its names are too long for a Parquet page",
				 writer->sink->output.name);
	buffer_clear(&writer->packed);
	if ((!writer->compressor && !(writer->compressor = ZSTD_createCCtx())) ||
	    !buffer_extend(&writer->packed, size))
		return error_no_memory(err);
	size = ZSTD_compressCCtx(writer->compressor, writer->packed.data, size, raw->data,
				 raw->size, COMPRESSION_LEVEL);
	if (ZSTD_isError(size))
		return error_no_memory(err);
	writer->packed.size = size;
	return 0;
}

static int write_page(struct column_chunk_writer *writer, int32_t type, struct written_chunk *chunk,
		      struct pebt_error *err)
{
	const struct pages *pages = &writer->pages;
	const struct buffer *raw = type == DATA_PAGE ? &pages->data : &pages->dictionary;
	const struct buffer *packed = &writer->packed;
	struct thrift header = { .out = &writer->sink->bytes };
	uint64_t start = sink_offset(writer->sink);
	int ret = compress_page(writer, raw, err);

	if (ret < 0)
		return ret;
	thrift_begin(&header, THRIFT_ITEM);
	thrift_i32(&header, PAGE_TYPE, type);
	thrift_i32(&header, PAGE_RAW_SIZE, (int32_t)raw->size);
	thrift_i32(&header, PAGE_PACKED_SIZE, (int32_t)packed->size);
	thrift_i32(&header, PAGE_CRC, (int32_t)crc32(0, packed->data, (uInt)packed->size));
	if (type == DATA_PAGE) {
		thrift_begin(&header, PAGE_DATA_HEADER);
		thrift_i32(&header, HEADER_VALUES, (int32_t)chunk->rows);
		thrift_i32(&header, HEADER_ENCODING, (int32_t)pages->encoding);
		thrift_i32(&header, HEADER_DEFINITION_ENCODING, ENCODING_RLE);
		thrift_i32(&header, HEADER_REPETITION_ENCODING, ENCODING_RLE);
	} else {
		thrift_begin(&header, PAGE_DICTIONARY_HEADER);
		thrift_i32(&header, HEADER_VALUES, (int32_t)pages->dictionary_count);
		thrift_i32(&header, HEADER_ENCODING, ENCODING_PLAIN);
	}
	thrift_end(&header);
	thrift_end(&header);
	chunk->raw_bytes += sink_offset(writer->sink) - start + raw->size;
	buffer_put(header.out, packed->data, packed->size);
	return sink_pass_on(writer->sink) ? 0 : sink_flush(writer->sink, err);
}

/* The levels are always in RLE, and a dictionary is in PLAIN. */
static void put_encodings(struct thrift *footer, enum parquet_encoding of_data)
{
	size_t count = of_data == ENCODING_RLE ? 1 : of_data == ENCODING_RLE_DICTIONARY ? 3 : 2;
	const enum parquet_encoding used[] = { ENCODING_RLE, of_data, ENCODING_PLAIN };

	thrift_list(footer, METADATA_ENCODINGS, THRIFT_I32, count);
	for (size_t i = 0; i < count; i++)
		thrift_i32(footer, THRIFT_ITEM, (int32_t)used[i]);
}

static void describe(struct thrift *footer, const struct written_chunk *chunk,
		     const struct pages *pages)
{
	thrift_begin(footer, THRIFT_ITEM);
	thrift_i64(footer, CHUNK_FILE_OFFSET, 0); /* required, but no longer used */
	thrift_begin(footer, CHUNK_METADATA);
	thrift_i32(footer, METADATA_TYPE, parquet_physical_type(chunk->column->about.type));
	put_encodings(footer, pages->encoding);
	thrift_list(footer, METADATA_PATH, THRIFT_BINARY, 1);
	thrift_string(footer, THRIFT_ITEM, chunk->column->name);
	thrift_i32(footer, METADATA_CODEC, CODEC_ZSTD);
	thrift_i64(footer, METADATA_VALUES, chunk->rows);
	thrift_i64(footer, METADATA_RAW_SIZE, chunk->raw_bytes);
	thrift_i64(footer, METADATA_PACKED_SIZE, chunk->end - chunk->start);
	thrift_i64(footer, METADATA_DATA_OFFSET, chunk->data_start);
	if (chunk->data_start > chunk->start)
		thrift_i64(footer, METADATA_DICTIONARY_OFFSET, chunk->start);
	thrift_begin(footer, METADATA_STATISTICS);
	thrift_i64(footer, STATISTICS_NULLS, chunk->nulls);
	if (pages->has_bounds) {
		thrift_binary(footer, STATISTICS_MAX, pages->greatest.data, pages->greatest.size);
		thrift_binary(footer, STATISTICS_MIN, pages->least.data, pages->least.size);
	}
	thrift_end(footer);
	thrift_end(footer);
	thrift_end(footer);
}

int column_chunk_write(struct column_chunk_writer *writer, const struct table_column *column,
		       size_t rows, struct thrift *footer, struct pebt_error *err)
{
	const struct held_cells *cells = &column->held;
	struct written_chunk chunk = { .column = column,
				       .rows = rows,
				       .nulls = rows - cells->known,
				       .start = sink_offset(writer->sink) };
	int ret = pages_encode(&writer->pages, column->about.type, cells, rows)
			  ? 0
			  : error_no_memory(err);

	if (ret == 0 && writer->pages.encoding == ENCODING_RLE_DICTIONARY)
		ret = write_page(writer, DICTIONARY_PAGE, &chunk, err);
	chunk.data_start = sink_offset(writer->sink);
	if (ret == 0)
		ret = write_page(writer, DATA_PAGE, &chunk, err);
	chunk.end = sink_offset(writer->sink);
	writer->raw_bytes += chunk.raw_bytes;
	if (ret == 0)
		describe(footer, &chunk, &writer->pages);
	return ret;
}

void column_chunk_writer_free(struct column_chunk_writer *writer)
{
	pages_free(&writer->pages);
	ZSTD_freeCCtx(writer->compressor);
	buffer_free(&writer->packed);
}
