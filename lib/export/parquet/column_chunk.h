/* SPDX-License-Identifier: MIT */
/* Writes one column of a row group: a dictionary page if it has one, and one data page. */
#ifndef EXPORT_PARQUET_COLUMN_CHUNK_H
#define EXPORT_PARQUET_COLUMN_CHUNK_H

#include <zstd.h>

#include "base/sink.h"
#include "export/parquet/pages.h"

/* Set `sink`, and zero the rest. */
struct column_chunk_writer {
	struct sink *sink;
	uint64_t raw_bytes; /* of all pages so far with their headers, before compression */

	struct pages pages;
	ZSTD_CCtx *compressor;
	struct buffer packed;
};

/* Also appends the chunk's ColumnChunk struct to `footer`, as an item of a list. */
int column_chunk_write(struct column_chunk_writer *writer, const struct table_column *column,
		       size_t rows, struct thrift *footer, struct pebt_error *err);

void column_chunk_writer_free(struct column_chunk_writer *writer);

#endif
