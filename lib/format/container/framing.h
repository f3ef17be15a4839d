/* SPDX-License-Identifier: MIT */
/*
 * The file header, the header of each chunk, the index and the end marker. See "Framing", "Index
 * chunks" and "The end marker" in format-spec/.
 */
#ifndef FORMAT_CONTAINER_FRAMING_H
#define FORMAT_CONTAINER_FRAMING_H

#include <pebt/error.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/cursor.h"

enum {
	FORMAT_MAJOR = 1,
	FORMAT_MINOR = 3,
	FILE_HEADER_SIZE = 16,
	CHUNK_HEADER_SIZE = 40,
	CHUNK_SYNC_SIZE = 8,
	MAX_CHUNK_SIZE = 1 << 28, /* of a payload, stored or decompressed */
};

/* Chunk types and column names are four characters, held as a little-endian number. */
#define TAG(a, b, c, d)                                                                            \
	((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

enum chunk_type {
	CHUNK_RECORDING = TAG('R', 'E', 'C', 'D'),
	CHUNK_DATA = TAG('D', 'A', 'T', 'A'),
	CHUNK_OBJECT = TAG('O', 'B', 'J', 'T'),
	CHUNK_INDEX = TAG('I', 'N', 'D', 'X'),
	CHUNK_END = TAG('D', 'O', 'N', 'E'),
};

enum {
	CHUNK_REQUIRED = 1 << 0,
};

struct chunk_header {
	uint32_t type, flags;
	uint64_t sequence;
	uint32_t stored_size, raw_size;
	uint32_t payload_crc;
};

struct format_version {
	uint16_t major, minor;
};

struct tag_text {
	char text[5];
};

extern const uint8_t chunk_sync[CHUNK_SYNC_SIZE];

/*
 * The most memory that a reader lets `stored_size` bytes of a trace expand to. See "Limits" in
 * format-spec/.
 */
static inline uint64_t memory_allowed_for(uint64_t stored_size)
{
	return saturating_add(UINT64_C(64) << 20, saturating_multiply(stored_size, 256));
}

/* The most rows of arcs, or of an object's lists, that a chunk of `stored_size` bytes may have. */
static inline uint64_t rows_allowed_for(uint64_t stored_size)
{
	return (UINT64_C(1) << 20) + 16 * stored_size;
}

/* Unprintable bytes become '?'. */
struct tag_text tag_text(uint32_t tag);

void file_header_encode(uint8_t bytes[FILE_HEADER_SIZE]);

/* Whether a file that starts with these bytes is a trace, or was one before it was damaged. */
bool looks_like_trace(struct cursor start);

/* After -PEBT_ECORRUPT, the chunks that follow may still be read. */
int file_header_decode(struct cursor bytes, struct format_version *version, struct pebt_error *err);

void chunk_header_encode(const struct chunk_header *header, uint8_t bytes[CHUNK_HEADER_SIZE]);

/* False unless the bytes start with a whole, intact chunk header. */
bool chunk_header_decode(struct cursor bytes, struct chunk_header *header);

#define INDEX_COLUMN "indx"
#define PREVIOUS_INDEX_COLUMN "prev"
#define END_COLUMN "done"

enum {
	END_FIELD_SIZE = 8 /* fixed, so that the marker can be found from the end of a file */
};

static inline void index_add(struct buffer *index, uint32_t type, uint64_t offset,
			     const void *summary, size_t summary_size)
{
	buffer_put_le(index, type, sizeof(type));
	buffer_put_varint(index, offset);
	buffer_put_sized(index, summary, summary_size);
}

#endif
