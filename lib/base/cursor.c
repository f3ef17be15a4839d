/* SPDX-License-Identifier: MIT */
#include "base/cursor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

static void fail(struct cursor *cursor, const char *field, const char *problem, uint64_t needed)
{
	if (!cursor_ok(cursor))
		return;
	cursor->failure.field = field;
	cursor->failure.problem = problem;
	cursor->failure.needed = needed;
	cursor->failure.position = cursor->position;
	cursor->position = cursor->size;
}

void cursor_reject(struct cursor *cursor, const char *field, const char *problem)
{
	fail(cursor, field, problem, 0);
}

void cursor_run_out(struct cursor *cursor, const char *field, uint64_t needed)
{
	fail(cursor, field, NULL, needed);
}

int cursor_check(const struct cursor *cursor, struct pebt_error *err)
{
	if (cursor_ok(cursor))
		return 0;
	if (cursor->failure.problem)
		return error_set(err, PEBT_ECORRUPT, "byte %zu: %s %s", cursor->failure.position,
				 cursor->failure.field, cursor->failure.problem);
	return error_set(err, PEBT_ECORRUPT, "byte %zu: %s needs %" PRIu64 " bytes, %zu left",
			 cursor->failure.position, cursor->failure.field, cursor->failure.needed,
			 cursor->size - cursor->failure.position);
}

int cursor_finish(struct cursor *cursor, struct pebt_error *err)
{
	if (cursor_left(cursor))
		cursor_reject(cursor, "data", "goes on past its last field");
	return cursor_check(cursor, err);
}

uint64_t cursor_varint(struct cursor *cursor, const char *field)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = cursor_u8(cursor, field);

		if (shift == 63 && byte > 1)
			break;
		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return cursor_ok(cursor) ? value : 0;
	}
	cursor_reject(cursor, field, "has more than 64 bits");
	return 0;
}

uint32_t cursor_count(struct cursor *cursor, uint32_t limit, const char *field)
{
	uint64_t count = cursor_varint(cursor, field);

	if (count <= limit)
		return (uint32_t)count;
	cursor_reject(cursor, field, "is over the limit");
	return 0;
}

struct cursor cursor_slice(struct cursor *cursor, uint64_t size, const char *field)
{
	const uint8_t *bytes = cursor_bytes(cursor, size, field);

	return cursor_over(bytes, bytes ? (size_t)size : 0);
}

struct cursor cursor_from(struct cursor cursor, uint64_t offset)
{
	cursor_bytes(&cursor, offset, "earlier entries");
	return cursor_slice(&cursor, cursor_left(&cursor), "entry");
}

struct cursor cursor_sized(struct cursor *cursor, const char *field)
{
	return cursor_slice(cursor, cursor_varint(cursor, field), field);
}

const char *cursor_string(struct cursor *cursor, const char *field)
{
	const uint8_t *start = cursor->data + cursor->position;
	const uint8_t *end = memchr(start, 0, cursor_left(cursor));

	if (!end) {
		cursor_reject(cursor, field, "has no closing NUL byte");
		return "";
	}
	cursor->position += (size_t)(end - start) + 1;
	return (const char *)start;
}
