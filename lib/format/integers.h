/* SPDX-License-Identifier: MIT */
/* Lists of 64-bit numbers as byte planes. See "Integer columns" in format-spec/. */
#ifndef FORMAT_INTEGERS_H
#define FORMAT_INTEGERS_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/cursor.h"

enum {
	MAX_PLANES = 10
};

/* Splits a column into interleaved series, such as one for each thread, to be predicted apart. */
struct lanes {
	const u64_array *of_row; /* NULL for none; rows past its end are in lane 0 */
	size_t count;            /* higher lane numbers share the last lane */
};

struct integer_planes {
	struct buffer bytes;
	size_t ends[MAX_PLANES]; /* planes compress best one by one */
	size_t count;
};

enum integer_kind {
	INTEGERS_LABELS,     /* neighbours say nothing about each other */
	INTEGERS_QUANTITIES, /* differences may be smaller than the values */
};

/* Replaces `values` with what was stored for them. False when memory runs out. */
bool integers_encode(uint64_t *values, size_t count, enum integer_kind kind, struct lanes lanes,
		     struct integer_planes *planes);

/* Takes all of `bytes`, and fails it if they are wrong. False when memory runs out. */
bool integers_decode(struct cursor *bytes, size_t count, struct lanes lanes, uint64_t *values);

#endif
