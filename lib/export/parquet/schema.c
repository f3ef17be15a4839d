/* SPDX-License-Identifier: MIT */
/* The names and numbers are those of parquet.thrift. */
#include "export/parquet/schema.h"

enum {
	TYPE_BOOLEAN = 0,
	TYPE_INT64 = 2,
	TYPE_DOUBLE = 5,
	TYPE_BYTE_ARRAY = 6,

	CONVERTED_UTF8 = 0,
	CONVERTED_TIMESTAMP_MICROS = 10,
	CONVERTED_UINT_64 = 14,

	REPETITION_OPTIONAL = 1,
};

/* The ids of fields. */
enum {
	ELEMENT_TYPE = 1,
	ELEMENT_REPETITION = 3,
	ELEMENT_NAME = 4,
	ELEMENT_CHILDREN = 5,
	ELEMENT_CONVERTED_TYPE = 6,
	ELEMENT_LOGICAL_TYPE = 10,

	LOGICAL_STRING = 1,
	LOGICAL_TIMESTAMP = 8,
	LOGICAL_INTEGER = 10,

	TIMESTAMP_IS_UTC = 1,
	TIMESTAMP_UNIT = 2,
	TIME_UNIT_MICROS = 2,

	INTEGER_WIDTH = 1,
	INTEGER_IS_SIGNED = 2,
};

int32_t parquet_physical_type(enum cell_type type)
{
	switch (type) {
	case CELL_TEXT:
		return TYPE_BYTE_ARRAY;
	case CELL_REAL:
		return TYPE_DOUBLE;
	case CELL_BOOLEAN:
		return TYPE_BOOLEAN;
	default:
		return TYPE_INT64;
	}
}

/* Old readers know only the converted type, so a writer must give both. */
static void begin_logical_type(struct thrift *thrift, int32_t converted, uint8_t logical)
{
	thrift_i32(thrift, ELEMENT_CONVERTED_TYPE, converted);
	thrift_begin(thrift, ELEMENT_LOGICAL_TYPE);
	thrift_begin(thrift, logical);
}

static void put_logical_type(struct thrift *thrift, enum cell_type type)
{
	switch (type) {
	case CELL_TEXT:
		begin_logical_type(thrift, CONVERTED_UTF8, LOGICAL_STRING);
		break;
	case CELL_ADDRESS:
		begin_logical_type(thrift, CONVERTED_UINT_64, LOGICAL_INTEGER);
		thrift_i8(thrift, INTEGER_WIDTH, 64);
		thrift_bool(thrift, INTEGER_IS_SIGNED, false);
		break;
	case CELL_TIME:
		begin_logical_type(thrift, CONVERTED_TIMESTAMP_MICROS, LOGICAL_TIMESTAMP);
		thrift_bool(thrift, TIMESTAMP_IS_UTC, true);
		thrift_begin(thrift, TIMESTAMP_UNIT);
		thrift_empty_struct(thrift, TIME_UNIT_MICROS);
		thrift_end(thrift);
		break;
	default:
		return;
	}
	thrift_end(thrift);
	thrift_end(thrift);
}

void put_parquet_schema(struct thrift *thrift, uint8_t id, struct table_column *const *columns,
			size_t count)
{
	thrift_list(thrift, id, THRIFT_STRUCT, count + 1);
	thrift_begin(thrift, THRIFT_ITEM);
	thrift_string(thrift, ELEMENT_NAME, "schema");
	thrift_i32(thrift, ELEMENT_CHILDREN, (int32_t)count);
	thrift_end(thrift);
	for (size_t i = 0; i < count; i++) {
		thrift_begin(thrift, THRIFT_ITEM);
		thrift_i32(thrift, ELEMENT_TYPE, parquet_physical_type(columns[i]->about.type));
		thrift_i32(thrift, ELEMENT_REPETITION, REPETITION_OPTIONAL);
		thrift_string(thrift, ELEMENT_NAME, columns[i]->name);
		put_logical_type(thrift, columns[i]->about.type);
		thrift_end(thrift);
	}
}
