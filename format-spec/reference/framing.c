/* SPDX-License-Identifier: MIT */
#include "framing.h"

#include <inttypes.h>

#include "fail.h"

enum {
	MAJOR_VERSION = 1,
	FILE_HEADER_SIZE = 16,
	CHUNK_HEADER_SIZE = 40,
	MARKER_SIZE = 8
};

static const uint8_t file_magic[MARKER_SIZE] = { 0x89, 0x50, 0x45, 0x42, 0x54, 0x0d, 0x0a, 0x1a };
static const uint8_t sync_marker[MARKER_SIZE] = { 0xf7, 0x70, 0x65, 0x62, 0x74, 0x8c, 0xd1, 0x5a };

static uint32_t crc32c(struct bytes bytes)
{
	uint32_t crc = 0xffffffff;

	for (size_t i = 0; i < bytes.size; i++) {
		crc ^= bytes.data[i];
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ ((crc & 1) ? 0x82f63b78 : 0);
	}
	return crc ^ 0xffffffff;
}

static bool starts_with(struct cursor *header, const uint8_t *marker)
{
	return bytes_equal(cursor_bytes(header, MARKER_SIZE),
			   (struct bytes){ marker, MARKER_SIZE });
}

/* Both headers end with the CRC of all that comes before it. */
static void check_header_crc(struct cursor *header)
{
	struct bytes covered = { header->bytes.data, header->position };

	if (cursor_u32(header) != crc32c(covered))
		fail("the CRC of the %s is wrong", header->what);
}

void file_header_read(struct cursor *file)
{
	struct cursor header = cursor_over("file header", cursor_bytes(file, FILE_HEADER_SIZE));

	if (!starts_with(&header, file_magic))
		fail("not a pebt trace");

	unsigned major = cursor_u16(&header);
	unsigned minor = cursor_u16(&header);

	check_header_crc(&header);
	if (major > MAJOR_VERSION)
		fail("version %u.%u is too new", major, minor);
}

struct chunk chunk_read(struct cursor *file, uint64_t sequence)
{
	struct chunk chunk = { .offset = file->position };
	struct cursor header = cursor_over("chunk header", cursor_bytes(file, CHUNK_HEADER_SIZE));

	if (!starts_with(&header, sync_marker))
		fail("no sync marker");
	chunk.type = cursor_tag(&header);
	chunk.required = has_bit(cursor_u32(&header), 0);

	uint64_t stored_sequence = cursor_u64(&header);
	uint32_t stored_size = cursor_u32(&header);

	chunk.raw_size = cursor_u32(&header);

	uint32_t payload_crc = cursor_u32(&header);

	check_header_crc(&header);
	if (stored_sequence != sequence)
		fail("the sequence number is %" PRIu64 ", not %" PRIu64, stored_sequence, sequence);
	if (stored_size > MOST_CHUNK_BYTES || chunk.raw_size > MOST_CHUNK_BYTES)
		fail("the chunk is larger than 2^28 bytes");
	chunk.payload = cursor_bytes(file, stored_size);
	if (crc32c(chunk.payload) != payload_crc)
		fail("the CRC of the payload is wrong");
	return chunk;
}
