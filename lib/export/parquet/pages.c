/* SPDX-License-Identifier: MIT */
#include "export/parquet/pages.h"

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/text.h"

/* Two encodings of integers, from Encodings.md of Parquet's specification. */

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

/* The same of one value, `count` times. */
static void put_rle_run(struct buffer *out, uint64_t value, size_t count, unsigned width)
{
	buffer_put_varint(out, count << 1);
	buffer_put_le(out, value, (width + 7) / 8);
}

/* The hybrid of runs and bit-packing, without its length. Each value has `width` bits. */
/* Only the last packed run may be padded, so a repeat is looked for at the start of each group. */
static void put_rle_hybrid(struct buffer *out, const uint64_t *values, size_t count, unsigned width)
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

/* DELTA_BINARY_PACKED, of at least one INT64. */
static void put_delta_packed(struct buffer *out, const uint64_t *values, size_t count)
{
	buffer_put_varint(out, BLOCK_SIZE);
	buffer_put_varint(out, MINIBLOCKS);
	buffer_put_varint(out, count);
	buffer_put_varint(out, zigzag(*values));
	for (size_t done = 1; done < count; done += BLOCK_SIZE)
		put_delta_block(out, values + done - 1, min_u64(count - done, BLOCK_SIZE));
}

enum {
	LENGTH_SIZE = 4,
	LONGEST_BOUND = 256, /* of a text; readers load every bound with the footer */
	LEAST_USES = 4,      /* of a number, on average, for which a dictionary pays */
};

#define SIGN_BIT (UINT64_C(1) << 63)

/* Gives the place of a length that end_sized() fills in. */
static size_t begin_sized(struct buffer *out)
{
	buffer_put_le(out, 0, LENGTH_SIZE);
	return out->size;
}

static void end_sized(struct buffer *out, size_t start)
{
	if (!out->failed)
		store_le(out->data + start - LENGTH_SIZE, out->size - start, LENGTH_SIZE);
}

/* A flat column's definition level is 1 for a value, and 0 for a null. */
static void put_levels(struct pages *pages, const struct held_cells *cells, size_t rows)
{
	size_t start = begin_sized(&pages->data);

	if (!cells->known || cells->known == rows) {
		put_rle_run(&pages->data, cells->known > 0, rows, 1);
	} else {
		for (size_t row = 0; row < rows; row++)
			pages->scratch.items[row] = cells->is_known[row];
		put_rle_hybrid(&pages->data, pages->scratch.items, rows, 1);
	}
	end_sized(&pages->data, start);
}

/* Sets `scratch` to each value's number in `distinct`. False if there are more than `most`. */
static bool number_values(struct pages *pages, const struct held_cells *cells, size_t most)
{
	uint32_t number = 0;

	key_table_clear(&pages->distinct);
	for (size_t i = 0; i < cells->known; i++) {
		if (!i || cells->values[i] != cells->values[i - 1])
			number = key_table_add_words(&pages->distinct, &cells->values[i], 1);
		if (number >= most) {
			pages->data.failed |= number == KEY_NONE;
			return false;
		}
		pages->scratch.items[i] = number;
	}
	return true;
}

static int compare_to_bound(const uint8_t *text, size_t size, const struct buffer *bound)
{
	size_t common = min_u64(size, bound->size);
	int order = common ? memcmp(text, bound->data, common) : 0;

	return order ? order : compare_u64(size, bound->size);
}

static void set_bound(struct buffer *bound, const uint8_t *bytes, size_t size)
{
	buffer_clear(bound);
	buffer_put(bound, bytes, size);
}

/* A string must be valid UTF-8, which put_shown() makes of any bytes. */
static void put_texts(struct pages *pages, const uint64_t *values, size_t count)
{
	struct buffer *out = &pages->dictionary;

	for (size_t i = 0; i < count; i++) {
		size_t start = begin_sized(out), size;

		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer. */
		put_shown(out, (const char *)(uintptr_t)values[i]);
		end_sized(out, start);
		if (out->failed || pages->least.failed || pages->greatest.failed)
			return;
		size = out->size - start;
		if (!i || compare_to_bound(out->data + start, size, &pages->least) < 0)
			set_bound(&pages->least, out->data + start, size);
		if (!i || compare_to_bound(out->data + start, size, &pages->greatest) > 0)
			set_bound(&pages->greatest, out->data + start, size);
	}
	pages->has_bounds = max_u64(pages->least.size, pages->greatest.size) <= LONGEST_BOUND;
}

static void put_words(struct buffer *out, const uint64_t *values, size_t count)
{
	uint8_t *to = buffer_extend(out, count * sizeof(*values));

	for (size_t i = 0; to && i < count; i++)
		store_le(to + i * sizeof(*values), values[i], sizeof(*values));
}

/* Doubles that are not negative sort as their bits do. */
static void bound_numbers(struct pages *pages, enum cell_type type, const struct held_cells *cells)
{
	uint64_t flip = type == CELL_COUNT || type == CELL_ID || type == CELL_TIME ? SIGN_BIT : 0;
	size_t size = type == CELL_BOOLEAN ? 1 : sizeof(uint64_t);
	uint64_t least = UINT64_MAX, greatest = 0;

	for (size_t i = 0; i < cells->known; i++) {
		least = min_u64(least, cells->values[i] ^ flip);
		greatest = max_u64(greatest, cells->values[i] ^ flip);
	}
	/* The format wants a lower bound of zero to be -0.0. */
	buffer_put_le(&pages->least, type == CELL_REAL && !least ? SIGN_BIT : least ^ flip, size);
	buffer_put_le(&pages->greatest, greatest ^ flip, size);
	pages->has_bounds = true;
}

static void put_with_dictionary(struct pages *pages, enum cell_type type, size_t count)
{
	const uint64_t *distinct = key_table_keys(&pages->distinct);
	/* Whole bytes take more room than bits, until zstd has found what repeats in them. */
	unsigned width = (bit_length((pages->distinct.count - 1) | 1) + 7) / 8 * 8;

	pages->encoding = ENCODING_RLE_DICTIONARY;
	pages->dictionary_count = pages->distinct.count;
	if (type == CELL_TEXT)
		put_texts(pages, distinct, pages->dictionary_count);
	else
		put_words(&pages->dictionary, distinct, pages->dictionary_count);
	buffer_put_le(&pages->data, width, 1);
	if (pages->dictionary_count == 1)
		put_rle_run(&pages->data, 0, count, width);
	else
		put_rle_hybrid(&pages->data, pages->scratch.items, count, width);
}

static void put_values(struct pages *pages, enum cell_type type, const struct held_cells *cells)
{
	struct held_cells telling = *cells;

	/* Many columns have one value throughout, and then the first cell tells all. */
	if (memcmp(cells->values, cells->values + 1, (cells->known - 1) * sizeof(uint64_t)) == 0)
		telling.known = 1;
	if (type != CELL_TEXT)
		bound_numbers(pages, type, &telling);
	if (type == CELL_BOOLEAN) {
		size_t start = begin_sized(&pages->data);

		pages->encoding = ENCODING_RLE;
		put_rle_hybrid(&pages->data, cells->values, cells->known, 1);
		end_sized(&pages->data, start);
	} else if (number_values(pages, &telling,
				 cells->known / (type == CELL_TEXT ? 1 : LEAST_USES))) {
		put_with_dictionary(pages, type, cells->known);
	} else if (type == CELL_REAL) {
		put_words(&pages->data, cells->values, cells->known);
	} else {
		pages->encoding = ENCODING_DELTA_BINARY_PACKED;
		put_delta_packed(&pages->data, cells->values, cells->known);
	}
}

bool pages_encode(struct pages *pages, enum cell_type type, const struct held_cells *cells,
		  size_t rows)
{
	buffer_clear(&pages->data);
	buffer_clear(&pages->dictionary);
	buffer_clear(&pages->least);
	buffer_clear(&pages->greatest);
	pages->encoding = ENCODING_PLAIN;
	pages->has_bounds = false;
	if (!array_resize(&pages->scratch, rows))
		return false;
	put_levels(pages, cells, rows);
	if (cells->known)
		put_values(pages, type, cells);
	return !pages->data.failed && !pages->dictionary.failed && !pages->least.failed &&
	       !pages->greatest.failed;
}

void pages_free(struct pages *pages)
{
	buffer_free(&pages->data);
	buffer_free(&pages->dictionary);
	buffer_free(&pages->least);
	buffer_free(&pages->greatest);
	key_table_free(&pages->distinct);
	array_free(&pages->scratch);
}
