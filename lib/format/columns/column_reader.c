/* SPDX-License-Identifier: MIT */
#include "format/columns/column_reader.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/error.h"
#include "format/container/framing.h"

static struct stored_column *find_tag(const struct column_reader *reader, uint32_t tag)
{
	for (size_t i = 0; i < reader->columns.count; i++)
		if (reader->columns.items[i].name == tag)
			return &reader->columns.items[i];
	return NULL;
}

static struct stored_column *find(const struct column_reader *reader, const char *name)
{
	return find_tag(reader, TAG(name[0], name[1], name[2], name[3]));
}

static struct stored_column parse_column(struct cursor *payload)
{
	struct stored_column column = { .name = cursor_u32(payload, "column name") };

	column.flags = cursor_u8(payload, "column flags");
	if (column.flags & COLUMN_COMPRESSED)
		column.raw_size = cursor_count(payload, MAX_CHUNK_SIZE, "column size");
	column.bytes = cursor_sized(payload, "column");
	if (!(column.flags & COLUMN_COMPRESSED))
		column.raw_size = (uint32_t)column.bytes.size;
	return column;
}

int column_reader_open(struct column_reader *reader, struct cursor payload, uint32_t raw_size,
		       struct pebt_error *err)
{
	uint64_t total = 0;

	reader->columns.count = 0;
	reader->stored_size = payload.size;
	if (raw_size > memory_allowed_for(payload.size))
		return error_set(err, PEBT_ELIMIT,
				 "its %zu bytes claim to hold %" PRIu32
				 ", far more than a real chunk's",
				 payload.size, raw_size);
	while (cursor_left(&payload)) {
		struct stored_column column = parse_column(&payload);

		if (find_tag(reader, column.name))
			cursor_reject(&payload, "column name", "is used twice");
		if (reader->columns.count == MAX_COLUMNS)
			cursor_reject(&payload, "number of columns", "is over the limit");
		if (!array_append(&reader->columns, column))
			return error_no_memory(err);
		total += column.raw_size;
	}
	if (total != raw_size)
		cursor_reject(&payload, "raw size", "is not the sum of the columns' sizes");
	return cursor_check(&payload, err);
}

void column_reader_expect(struct column_reader *reader, const char *name)
{
	struct stored_column *column = find(reader, name);

	if (column)
		column->known = !(column->flags & ~(COLUMN_REQUIRED | COLUMN_COMPRESSED));
	/* An unknown flag may change the encoding, so such a column cannot be passed over. */
	if (column && !column->known)
		column->flags |= COLUMN_REQUIRED;
}

int column_reader_check_known(const struct column_reader *reader, struct pebt_error *err)
{
	array_each (column, &reader->columns) {
		if (column->flags & COLUMN_REQUIRED && !column->known)
			return error_set(err, PEBT_EVERSION,
					 "the required column '%s' needs a newer pebt",
					 tag_text(column->name).text);
	}
	return 0;
}

int column_read_bytes(struct column_reader *reader, const char *name, struct buffer *storage,
		      struct cursor *bytes, struct pebt_error *err)
{
	const struct stored_column *column = find(reader, name);
	size_t size;

	*bytes = column ? column->bytes : cursor_over(NULL, 0);
	if (!column || !(column->flags & COLUMN_COMPRESSED))
		return 0;
	if (!storage)
		storage = &reader->scratch;
	if (!reader->zstd)
		reader->zstd = ZSTD_createDCtx();
	buffer_clear(storage);
	if (!reader->zstd || !buffer_extend(storage, column->raw_size))
		return error_no_memory(err);
	size = ZSTD_decompressDCtx(reader->zstd, storage->data, storage->size, bytes->data,
				   bytes->size);
	if (size != storage->size)
		return error_set(err, PEBT_ECORRUPT, "column '%s' does not decompress: %s", name,
				 ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it is too short");
	*bytes = cursor_over(storage->data, size);
	return 0;
}

int column_open_integers(struct column_reader *reader, const char *name, size_t rows,
			 struct lanes lanes, struct buffer *storage,
			 struct integer_reader *integers, struct pebt_error *err)
{
	struct cursor bytes;
	int ret = column_read_bytes(reader, name, storage, &bytes, err);

	if (ret < 0 || !bytes.size)
		return ret;
	if (rows >= bytes.size)
		return column_reject(name, bytes.size - 1, "is missing", err);
	if (!integer_reader_open(integers, &bytes, rows, lanes))
		return error_no_memory(err);
	ret = column_finish(&bytes, name, err);
	return ret < 0 ? ret : 1;
}

int column_read_integers(struct column_reader *reader, const char *name, size_t rows,
			 struct lanes lanes, u64_array *values, struct pebt_error *err)
{
	struct integer_reader integers = { 0 };
	int ret = column_open_integers(reader, name, rows, lanes, NULL, &integers, err);

	values->count = 0;
	if (ret > 0 && !array_resize(values, rows))
		ret = error_no_memory(err);
	for (size_t row = 0; row < values->count; row += INTEGER_BLOCK_ROWS)
		integer_reader_take(&integers, &values->items[row],
				    min_u64(rows - row, INTEGER_BLOCK_ROWS));
	integer_reader_free(&integers);
	return ret < 0 ? ret : 0;
}

int column_finish(struct cursor *bytes, const char *name, struct pebt_error *err)
{
	int ret = cursor_finish(bytes, err);

	if (ret < 0)
		error_add_context(err, "column '%s'", name);
	return ret;
}

int column_reader_check_rows(const struct column_reader *reader, uint64_t rows,
			     struct pebt_error *err)
{
	if (rows <= rows_allowed_for(reader->stored_size))
		return 0;
	return error_set(err, PEBT_ELIMIT,
			 "its %zu bytes claim %" PRIu64 " rows, far more than a real chunk's",
			 reader->stored_size, rows);
}

int column_reject(const char *name, size_t row, const char *problem, struct pebt_error *err)
{
	return error_set(err, PEBT_ECORRUPT, "column '%s': row %zu %s", name, row, problem);
}

void column_reader_free(struct column_reader *reader)
{
	ZSTD_freeDCtx(reader->zstd);
	array_free(&reader->columns);
	buffer_free(&reader->scratch);
	*reader = (struct column_reader){ 0 };
}
