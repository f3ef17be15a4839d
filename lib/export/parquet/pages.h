/* SPDX-License-Identifier: MIT */
/* Encodes one column of a row group as the contents of its pages, and finds its bounds. */
#ifndef EXPORT_PARQUET_PAGES_H
#define EXPORT_PARQUET_PAGES_H

#include "base/key_table.h"
#include "export/parquet/schema.h"

/* As parquet.thrift numbers them. */
enum parquet_encoding {
	ENCODING_PLAIN = 0,
	ENCODING_RLE = 3,
	ENCODING_DELTA_BINARY_PACKED = 5,
	ENCODING_RLE_DICTIONARY = 8,
};

/* Zero it once. It may then encode any number of columns. */
struct pages {
	enum parquet_encoding encoding;
	struct buffer data;
	struct buffer dictionary; /* for ENCODING_RLE_DICTIONARY */
	size_t dictionary_count;
	bool has_bounds;
	struct buffer least, greatest; /* as Statistics holds them */

	struct key_table distinct;
	u64_array scratch;
};

/* False when memory runs out. */
bool pages_encode(struct pages *pages, enum cell_type type, const struct held_cells *cells,
		  size_t rows);

void pages_free(struct pages *pages);

#endif
