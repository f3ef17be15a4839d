/* SPDX-License-Identifier: MIT */
#include "export/parquet/encodings.h"

#include "base/numbers.h"

enum {
	GROUP_SIZE = 8,      /* values are packed in whole groups, which fill whole bytes */
	LEAST_RUN = 32,      /* a shorter run is not worth the end of the packing around it */
	MINIBLOCK_SIZE = 32, /* these two are the least that the format allows */
	BLOCK_SIZE = 128,
	MINIBLOCKS = BLOCK_SIZE / MINIBLOCK_SIZE,
};

/* From the lowest bit of each byte up. Zeros fill it to `padded` values, a multiple of 8. */
static void put_packed(struct buffer *out, const uint64_t *values, size_t count, size_t padded,
		       unsigned width)
{
	size_t size = padded / GROUP_SIZE * width;
	uint8_t *to = size ? buffer_extend(out, size) : NULL;
	uint64_t pending = 0;
	unsigned bits = 0;

	if (!to)
		return;
	memset(to, 0, size);
	for (size_t i = 0; i < count; i++) {
		pending |= values[i] << bits;
		bits += width;
		if (bits < 64)
			continue;
		store_le(to, pending, sizeof(pending));
		to += sizeof(pending);
		bits -= 64;
		pending = bits ? values[i] >> (width - bits) : 0;
	}
	store_le(to, pending, (bits + 7) / 8);
}

static void put_packed_run(struct buffer *out, const uint64_t *values, size_t count, unsigned width)
{
	size_t groups = (count + GROUP_SIZE - 1) / GROUP_SIZE;

	if (!count)
		return;
	buffer_put_varint(out, groups << 1 | 1);
	put_packed(out, values, count, groups * GROUP_SIZE, width);
}

void put_rle_run(struct buffer *out, uint64_t value, size_t count, unsigned width)
{
	buffer_put_varint(out, count << 1);
	buffer_put_le(out, value, (width + 7) / 8);
}

/* Only the last packed run may be padded, so a repeat is looked for at the start of each group. */
void put_rle_hybrid(struct buffer *out, const uint64_t *values, size_t count, unsigned width)
{
	size_t unwritten = 0;

	for (size_t at = 0; at < count;) {
		size_t end = at + 1;

		while (end < count && values[end] == values[at])
			end++;
		if (end - at < LEAST_RUN && end < count) {
			at += GROUP_SIZE;
			continue;
		}
		put_packed_run(out, values + unwritten, at - unwritten, width);
		put_rle_run(out, values[at], end - at, width);
		unwritten = at = end;
	}
	put_packed_run(out, values + unwritten, count - unwritten, width);
}

/* `values` starts with the one before the block's first. Differences wrap around. */
static void put_delta_block(struct buffer *out, const uint64_t *values, size_t count)
{
	uint64_t deltas[BLOCK_SIZE] = { 0 }, unions[MINIBLOCKS] = { 0 };
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < count; i++) {
		deltas[i] = values[i + 1] - values[i];
		least = (int64_t)deltas[i] < least ? (int64_t)deltas[i] : least;
	}
	for (size_t i = 0; i < count; i++) {
		deltas[i] -= (uint64_t)least;
		unions[i / MINIBLOCK_SIZE] |= deltas[i];
	}
	buffer_put_varint(out, zigzag((uint64_t)least));
	for (size_t i = 0; i < MINIBLOCKS; i++)
		buffer_put_le(out, bit_length(unions[i]), 1);
	for (size_t i = 0; i < MINIBLOCKS; i++)
		put_packed(out, deltas + i * MINIBLOCK_SIZE, MINIBLOCK_SIZE, MINIBLOCK_SIZE,
			   bit_length(unions[i]));
}

void put_delta_packed(struct buffer *out, const uint64_t *values, size_t count)
{
	buffer_put_varint(out, BLOCK_SIZE);
	buffer_put_varint(out, MINIBLOCKS);
	buffer_put_varint(out, count);
	buffer_put_varint(out, zigzag(*values));
	for (size_t done = 1; done < count; done += BLOCK_SIZE)
		put_delta_block(out, values + done - 1, min_u64(count - done, BLOCK_SIZE));
}
