/* SPDX-License-Identifier: MIT */
/* Decompresses a zstd stream, as it is read. */
#ifndef BASE_UNPACKER_H
#define BASE_UNPACKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cursor.h"

struct unpacker {
	struct ZSTD_DCtx_s *zstd;
	uint8_t *packed;
	size_t start, end, capacity; /* the bytes that wait to be unpacked, and the room for them */
	bool is_inside_frame;
	const char *problem; /* why it gives no more; NULL while all is well */
};

bool looks_like_zstd(struct cursor start);

/* Returns the number of bytes produced. 0 means that it needs more input, or has a `problem`. */
size_t unpacker_run(struct unpacker *unpacker, uint8_t *out, size_t room);

void unpacker_free(struct unpacker *unpacker);

#endif
