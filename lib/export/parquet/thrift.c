/* SPDX-License-Identifier: MIT */
#include "export/parquet/thrift.h"

#include "base/numbers.h"

enum {
	LONG_LIST = 15
};

static void put_field_header(struct thrift *thrift, uint8_t id, enum thrift_type type)
{
	if (id == THRIFT_ITEM)
		return;
	buffer_put_le(thrift->out, (uint64_t)(id - thrift->last_ids[thrift->depth]) << 4 | type, 1);
	thrift->last_ids[thrift->depth] = id;
}

void thrift_begin(struct thrift *thrift, uint8_t id)
{
	put_field_header(thrift, id, THRIFT_STRUCT);
	thrift->last_ids[++thrift->depth] = 0;
}

void thrift_end(struct thrift *thrift)
{
	buffer_put_le(thrift->out, 0, 1);
	thrift->depth--;
}

void thrift_empty_struct(struct thrift *thrift, uint8_t id)
{
	thrift_begin(thrift, id);
	thrift_end(thrift);
}

void thrift_list(struct thrift *thrift, uint8_t id, enum thrift_type item_type, size_t count)
{
	put_field_header(thrift, id, THRIFT_LIST);
	buffer_put_le(thrift->out, min_u64(count, LONG_LIST) << 4 | item_type, 1);
	if (count >= LONG_LIST)
		buffer_put_varint(thrift->out, count);
}

void thrift_bool(struct thrift *thrift, uint8_t id, bool value)
{
	put_field_header(thrift, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_i8(struct thrift *thrift, uint8_t id, int8_t value)
{
	put_field_header(thrift, id, THRIFT_I8);
	buffer_put(thrift->out, &value, 1);
}

void thrift_i32(struct thrift *thrift, uint8_t id, int32_t value)
{
	put_field_header(thrift, id, THRIFT_I32);
	buffer_put_varint(thrift->out, zigzag((uint64_t)(int64_t)value));
}

void thrift_i64(struct thrift *thrift, uint8_t id, uint64_t value)
{
	put_field_header(thrift, id, THRIFT_I64);
	buffer_put_varint(thrift->out, zigzag(value));
}

void thrift_binary(struct thrift *thrift, uint8_t id, const void *data, size_t size)
{
	put_field_header(thrift, id, THRIFT_BINARY);
	buffer_put_sized(thrift->out, data, size);
}

void thrift_string(struct thrift *thrift, uint8_t id, const char *text)
{
	thrift_binary(thrift, id, text, strlen(text));
}
