/* SPDX-License-Identifier: MIT */
/* The columns of a Parquet file. They are flat, and each may hold nulls. */
#ifndef EXPORT_PARQUET_SCHEMA_H
#define EXPORT_PARQUET_SCHEMA_H

#include "export/parquet/thrift.h"
#include "table/column.h"

/* As parquet.thrift's enum Type numbers it. */
int32_t parquet_physical_type(enum cell_type type);

/* The list of SchemaElements. */
void put_parquet_schema(struct thrift *thrift, uint8_t id, struct table_column *const *columns,
			size_t count);

#endif
