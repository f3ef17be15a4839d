/* SPDX-License-Identifier: MIT */
/* A recording's description as tagged fields. See "Recordings" in format-spec/. */
#ifndef FORMAT_COLUMNS_RECORDING_CODEC_H
#define FORMAT_COLUMNS_RECORDING_CODEC_H

#include <pebt/recording.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"

#define RECORDING_COLUMN "recd"

/*
 * A required column that marks exact counts. A reader that does not know it stops, and so cannot
 * mistake the counts for samples.
 */
#define COUNTS_COLUMN "cntd"

struct column_writer;

void recording_write_columns(struct column_writer *writer, const struct buffer *encoded,
			     bool has_counts);

enum {
	MAX_RECORDING_SIZE = 1 << 24,
	MAX_RECORDING_LIST = 1 << 16, /* the most events, core types or omissions */
};

struct stored_recording {
	uint64_t revision;
	struct pebt_recording recording;
};

/* Takes a caller's struct, whose parts may come from an earlier or a later release. */
int recording_encode(const struct pebt_recording *recording, uint64_t revision, struct buffer *out,
		     struct pebt_error *err);

/* All that the result points to lies in `arena`. */
int recording_decode(struct cursor bytes, struct arena *arena, struct stored_recording *stored,
		     struct pebt_error *err);

#endif
