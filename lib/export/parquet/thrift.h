/* SPDX-License-Identifier: MIT */
/* Writes Thrift's compact protocol, in which Parquet's page headers and footer are. */
#ifndef EXPORT_PARQUET_THRIFT_H
#define EXPORT_PARQUET_THRIFT_H

#include "base/buffer.h"

enum thrift_type {
	THRIFT_TRUE = 1,
	THRIFT_FALSE = 2,
	THRIFT_I8 = 3,
	THRIFT_I32 = 5,
	THRIFT_I64 = 6,
	THRIFT_BINARY = 8,
	THRIFT_LIST = 9,
	THRIFT_STRUCT = 12,
};

enum {
	THRIFT_ITEM = 0, /* in place of a field's id: an item of a list, or the outermost struct */
	THRIFT_MAX_DEPTH = 8,
};

/* Set `out`, and zero the rest. The ids of a struct's fields must rise, by at most 15 at a time. */
struct thrift {
	struct buffer *out;
	unsigned depth;
	uint8_t last_ids[THRIFT_MAX_DEPTH]; /* of each open struct */
};

/* A union is a struct with one field. */
void thrift_begin(struct thrift *thrift, uint8_t id);
void thrift_end(struct thrift *thrift);
void thrift_empty_struct(struct thrift *thrift, uint8_t id);

/* `count` items must follow. */
void thrift_list(struct thrift *thrift, uint8_t id, enum thrift_type item_type, size_t count);

/* Not for an item of a list. */
void thrift_bool(struct thrift *thrift, uint8_t id, bool value);

void thrift_i8(struct thrift *thrift, uint8_t id, int8_t value);
void thrift_i32(struct thrift *thrift, uint8_t id, int32_t value);
void thrift_i64(struct thrift *thrift, uint8_t id, uint64_t value);
void thrift_binary(struct thrift *thrift, uint8_t id, const void *data, size_t size);
void thrift_string(struct thrift *thrift, uint8_t id, const char *text);

#endif
