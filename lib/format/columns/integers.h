/* SPDX-License-Identifier: MIT */
/* Lists of 64-bit numbers as byte planes. See "Integer columns" in format-spec/. */
#ifndef FORMAT_COLUMNS_INTEGERS_H
#define FORMAT_COLUMNS_INTEGERS_H

#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"

enum {
	MAX_PLANES = 10,
	INTEGER_BLOCK_ROWS = 512,
};

/*
 * Lanes split a column into interleaved series, such as one for each thread. Each lane's values are
 * predicted separately.
 */
struct lanes {
	const u64_array *of_row; /* NULL for none; rows past its end are in lane 0 */
	size_t count;            /* higher lane numbers share the last lane */
};

struct integer_planes {
	struct buffer bytes;
	size_t ends[MAX_PLANES]; /* each plane compresses best on its own */
	size_t count;
};

enum integer_kind {
	INTEGERS_LABELS,     /* neighbours say nothing about each other */
	INTEGERS_QUANTITIES, /* differences may be smaller than the values */
};

/*
 * Encodes `values` into `planes`, and overwrites `values` as it works. False when
 * memory runs out.
 */
bool integers_encode(uint64_t *values, size_t count, enum integer_kind kind, struct lanes lanes,
		     struct integer_planes *planes);

struct series {
	uint64_t last, step;
	bool started;
};

struct prediction {
	ARRAY(struct series) series; /* by lane */
	struct lanes lanes;
	uint64_t step_mask;
	uint64_t last;
};

/* Zeroed, it is ready to open. */
struct integer_reader {
	const uint8_t *planes[MAX_PLANES]; /* the unread part of each plane */
	size_t next_row;
	bool predicts;
	struct prediction prediction;
};

/*
 * Takes the planes from `bytes`, and marks that cursor as failed if they are malformed. False when
 * memory runs out.
 */
bool integer_reader_open(struct integer_reader *reader, struct cursor *bytes, size_t count,
			 struct lanes lanes);

/* Gives the next values: at most INTEGER_BLOCK_ROWS, and no more than are left. */
void integer_reader_take(struct integer_reader *reader, uint64_t *values, size_t count);

void integer_reader_free(struct integer_reader *reader);

/* Gives the first row whose value is above `highest`, or else `count`. */
size_t integers_find_above(const uint64_t *values, size_t count, uint64_t highest);

enum {
	DIGIT_BITS = 7,
	MORE_DIGITS = 0x80,
};

/*
 * Sets each value to its lowest digit, and lists in `longer` the rows that have more digits.
 * Returns the number of those rows.
 */
size_t first_plane_widen(const uint8_t *plane, size_t count, uint64_t *values, uint16_t *longer);

/* As first_plane_widen(), without vector instructions: for CPUs that lack them, and for tests. */
size_t first_plane_widen_portable(const uint8_t *plane, size_t count, uint64_t *values,
				  uint16_t *longer);

#endif
