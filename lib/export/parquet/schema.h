/* SPDX-License-Identifier: MIT */
/* The columns of a Parquet file. They are flat, and each may hold nulls. */
#ifndef EXPORT_PARQUET_SCHEMA_H
#define EXPORT_PARQUET_SCHEMA_H

#include "export/parquet/thrift.h"

enum parquet_type {
	PARQUET_TEXT,
	PARQUET_INTEGER,
	PARQUET_UNSIGNED,
	PARQUET_TIMESTAMP, /* microseconds since 1970, in UTC */
	PARQUET_REAL,
	PARQUET_BOOLEAN,
};

/* A list of these ends with a NULL name. */
struct parquet_column {
	const char *name;
	enum parquet_type type;
};

/* As parquet.thrift's enum Type numbers it. */
int32_t parquet_physical_type(enum parquet_type type);

/* The list of SchemaElements. */
void put_parquet_schema(struct thrift *thrift, uint8_t id, const struct parquet_column *columns,
			size_t count);

#endif
