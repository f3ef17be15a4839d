/* SPDX-License-Identifier: MIT */
#include "cursor.h"

#include <inttypes.h>
#include <string.h>

#include "fail.h"

enum {
	TAG_SIZE = 4,
	VARINT_LAST_PLACE = 9
};

bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

struct bytes bytes_copy(struct arena *arena, struct bytes bytes)
{
	return (struct bytes){ arena_copy(arena, bytes.data, bytes.size), bytes.size };
}

struct cursor cursor_over(const char *what, struct bytes bytes)
{
	/* C allows no arithmetic on a null pointer, not even adding 0. */
	if (!bytes.data)
		bytes = (struct bytes){ (const uint8_t *)"", 0 };
	return (struct cursor){ .what = what, .bytes = bytes };
}

size_t cursor_left(const struct cursor *cursor)
{
	return cursor->bytes.size - cursor->position;
}

_Noreturn void cursor_fail(const struct cursor *cursor, const char *cause)
{
	fail("%s, byte %zu: %s", cursor->what, cursor->position, cause);
}

void cursor_expect_end(const struct cursor *cursor)
{
	if (cursor_left(cursor) > 0)
		cursor_fail(cursor, "bytes are left over");
}

struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
	if (size > cursor_left(cursor))
		fail("%s, byte %zu: cut short: needs %" PRIu64 " bytes, %zu left", cursor->what,
		     cursor->position, size, cursor_left(cursor));

	struct bytes taken = { cursor->bytes.data + cursor->position, (size_t)size };

	cursor->position += taken.size;
	return taken;
}

static uint64_t little_endian(struct cursor *cursor, size_t size)
{
	struct bytes bytes = cursor_bytes(cursor, size);
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value |= (uint64_t)bytes.data[i] << (8 * i);
	return value;
}

uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)little_endian(cursor, 1);
}

uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)little_endian(cursor, 2);
}

uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)little_endian(cursor, 4);
}

uint64_t cursor_u64(struct cursor *cursor)
{
	return little_endian(cursor, 8);
}

bool cursor_varint_byte(struct cursor *cursor, unsigned place, uint64_t *value)
{
	uint8_t byte = cursor_u8(cursor);

	/* Nine bytes hold 63 bits, which leaves one for the tenth. */
	if (place == VARINT_LAST_PLACE && byte > 1)
		cursor_fail(cursor, "a varint has more than 64 bits");
	*value |= (uint64_t)(byte & 0x7f) << (7 * place);
	return has_bit(byte, 7);
}

uint64_t cursor_varint(struct cursor *cursor)
{
	uint64_t value = 0;
	unsigned place = 0;

	while (cursor_varint_byte(cursor, place, &value))
		place++;
	return value;
}

size_t cursor_count(struct cursor *cursor, size_t most)
{
	uint64_t count = cursor_varint(cursor);

	if (count > most)
		fail("%s, byte %zu: %" PRIu64 " is above the limit of %zu", cursor->what,
		     cursor->position, count, most);
	return (size_t)count;
}

const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *start = cursor->bytes.data + cursor->position;
	const uint8_t *nul = memchr(start, 0, cursor_left(cursor));

	if (!nul)
		cursor_fail(cursor, "a string has no NUL");
	return (const char *)cursor_bytes(cursor, (size_t)(nul - start) + 1).data;
}

struct bytes cursor_sized(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_varint(cursor));
}

struct tag cursor_tag(struct cursor *cursor)
{
	struct tag tag = { "" };

	memcpy(tag.text, cursor_bytes(cursor, TAG_SIZE).data, TAG_SIZE);
	return tag;
}

bool tag_is(struct tag tag, const char *text)
{
	return memcmp(tag.text, text, TAG_SIZE) == 0;
}

struct tag tag_printable(struct tag tag)
{
	for (size_t i = 0; i < TAG_SIZE; i++)
		if (tag.text[i] < ' ' || tag.text[i] > '~')
			tag.text[i] = '?';
	return tag;
}

bool has_bit(uint64_t bits, unsigned bit)
{
	return (bits >> bit) & 1;
}

uint64_t unzigzag(uint64_t value)
{
	return (value >> 1) ^ -(value & 1);
}
