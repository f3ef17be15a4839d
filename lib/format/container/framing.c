/* SPDX-License-Identifier: MIT */
#include "format/container/framing.h"

#include <string.h>

#include "base/crc32c.h"
#include "base/error.h"

enum {
	MAGIC_SIZE = 8,
	SIGNATURE_SIZE = 4,
	CRC_SIZE = 4,
};

/* The high bit and the line ending show at once when a transfer treated the file as text. */
static const uint8_t magic[MAGIC_SIZE] = { 0x89, 'P', 'E', 'B', 'T', '\r', '\n', 0x1a };

const uint8_t chunk_sync[CHUNK_SYNC_SIZE] = { 0xf7, 'p', 'e', 'b', 't', 0x8c, 0xd1, 0x5a };

struct tag_text tag_text(uint32_t tag)
{
	struct tag_text result = { .text = "????" };

	for (int i = 0; i < 4; i++, tag >>= 8)
		if ((tag & 0xff) >= ' ' && (tag & 0xff) <= '~')
			result.text[i] = (char)(tag & 0xff);
	return result;
}

static void seal(uint8_t *header, size_t size)
{
	store_le(header + size - CRC_SIZE, crc32c(0, header, size - CRC_SIZE), CRC_SIZE);
}

void file_header_encode(uint8_t bytes[FILE_HEADER_SIZE])
{
	memcpy(bytes, magic, MAGIC_SIZE);
	store_le(bytes + 8, FORMAT_MAJOR, 2);
	store_le(bytes + 10, FORMAT_MINOR, 2);
	seal(bytes, FILE_HEADER_SIZE);
}

static bool starts_with_magic(struct cursor start)
{
	return start.size && memcmp(start.data, magic, min_u64(start.size, MAGIC_SIZE)) == 0;
}

static bool first_chunk_follows(struct cursor start)
{
	struct chunk_header header;

	cursor_bytes(&start, FILE_HEADER_SIZE, "file header");
	return chunk_header_decode(start, &header);
}

/*
 * Looks for the magic's text near the start. Converting a file's text encoding replaces the first
 * byte with up to five.
 */
static bool has_signature(struct cursor start)
{
	return memmem(start.data, min_u64(start.size, 5 + SIGNATURE_SIZE), magic + 1,
		      SIGNATURE_SIZE);
}

bool looks_like_trace(struct cursor start)
{
	return starts_with_magic(start) || has_signature(start) || first_chunk_follows(start);
}

int file_header_decode(struct cursor bytes, struct format_version *version, struct pebt_error *err)
{
	uint32_t crc;

	*version = (struct format_version){ .major = FORMAT_MAJOR, .minor = FORMAT_MINOR };
	if (!bytes.size)
		return error_set(err, PEBT_EFORMAT, "the file is empty");
	if (!starts_with_magic(bytes)) {
		if (first_chunk_follows(bytes))
			return error_set(err, PEBT_ECORRUPT, "the file header is damaged");
		if (has_signature(bytes))
			return error_set(err, PEBT_EFORMAT,
					 "this trace was converted as if it were text; "
					 "copy it again in binary mode");
		return error_set(err, PEBT_EFORMAT, "not a pebt trace");
	}
	if (bytes.size < FILE_HEADER_SIZE)
		return error_set(err, PEBT_ETRUNCATED, "the trace stops inside its file header");

	cursor_bytes(&bytes, MAGIC_SIZE, "magic");
	struct format_version stated = { .major = cursor_u16(&bytes, "major version") };

	stated.minor = cursor_u16(&bytes, "minor version");
	crc = cursor_u32(&bytes, "checksum");
	if (crc != crc32c(0, bytes.data, FILE_HEADER_SIZE - CRC_SIZE) || !stated.major)
		return error_set(err, PEBT_ECORRUPT, "the file header is damaged");
	if (stated.major > FORMAT_MAJOR)
		return error_set(
			err, PEBT_EVERSION,
			"the trace has format version %u.%u, and this pebt reads version %d; "
			"a newer pebt is needed",
			stated.major, stated.minor, FORMAT_MAJOR);
	*version = stated;
	return 0;
}

void chunk_header_encode(const struct chunk_header *header, uint8_t bytes[CHUNK_HEADER_SIZE])
{
	memcpy(bytes, chunk_sync, CHUNK_SYNC_SIZE);
	store_le(bytes + 8, header->type, 4);
	store_le(bytes + 12, header->flags, 4);
	store_le(bytes + 16, header->sequence, 8);
	store_le(bytes + 24, header->stored_size, 4);
	store_le(bytes + 28, header->raw_size, 4);
	store_le(bytes + 32, header->payload_crc, 4);
	seal(bytes, CHUNK_HEADER_SIZE);
}

bool chunk_header_decode(struct cursor bytes, struct chunk_header *header)
{
	const uint8_t *start = cursor_bytes(&bytes, CHUNK_SYNC_SIZE, "sync marker");
	uint32_t crc;

	if (!start || memcmp(start, chunk_sync, CHUNK_SYNC_SIZE) != 0)
		return false;
	header->type = cursor_u32(&bytes, "type");
	header->flags = cursor_u32(&bytes, "flags");
	header->sequence = cursor_u64(&bytes, "sequence number");
	header->stored_size = cursor_u32(&bytes, "stored size");
	header->raw_size = cursor_u32(&bytes, "raw size");
	header->payload_crc = cursor_u32(&bytes, "payload checksum");
	crc = cursor_u32(&bytes, "header checksum");
	return cursor_ok(&bytes) && crc == crc32c(0, start, CHUNK_HEADER_SIZE - CRC_SIZE) &&
	       header->stored_size <= MAX_CHUNK_SIZE && header->raw_size <= MAX_CHUNK_SIZE;
}
