/* SPDX-License-Identifier: MIT */
/* Two encodings of integers, from Encodings.md of Parquet's specification. */
#ifndef EXPORT_PARQUET_ENCODINGS_H
#define EXPORT_PARQUET_ENCODINGS_H

#include "base/buffer.h"

/* The hybrid of runs and bit-packing, without its length. Each value has `width` bits. */
void put_rle_hybrid(struct buffer *out, const uint64_t *values, size_t count, unsigned width);

/* The same of one value, `count` times. */
void put_rle_run(struct buffer *out, uint64_t value, size_t count, unsigned width);

/* DELTA_BINARY_PACKED, of at least one INT64. */
void put_delta_packed(struct buffer *out, const uint64_t *values, size_t count);

#endif
