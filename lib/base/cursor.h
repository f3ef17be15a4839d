/* SPDX-License-Identifier: MIT */
/*
 * A cursor is the only way to read untrusted bytes. Every read is checked and names its field. The
 * first read that fails is remembered, and from then on reads give 0 or NULL. So a parser reads all
 * of its fields and calls cursor_check() once, before it trusts any of them.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <pebt/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/numbers.h"

struct cursor {
	const uint8_t *data;
	size_t size, position; /* position never exceeds size */
	struct {
		const char *field;   /* NULL while all is well */
		const char *problem; /* NULL if bytes ran out */
		uint64_t needed;
		size_t position;
	} failure;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .data = data ? data : (const void *)"", .size = size };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->size - cursor->position;
}

static inline bool cursor_ok(const struct cursor *cursor)
{
	return !cursor->failure.field;
}

/* Fails the cursor over a value that was read but is wrong, as in ("depth", "is too large"). */
void cursor_reject(struct cursor *cursor, const char *field, const char *problem);
void cursor_run_out(struct cursor *cursor, const char *field, uint64_t needed);

/* Gives 0, or -PEBT_ECORRUPT with a text such as "byte 24: time needs 8 bytes, 3 left". */
int cursor_check(const struct cursor *cursor, struct pebt_error *err);

/* As cursor_check(), but bytes left over are a failure too. */
int cursor_finish(struct cursor *cursor, struct pebt_error *err);

static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size, const char *field)
{
	if (UNLIKELY(size > cursor_left(cursor))) {
		cursor_run_out(cursor, field, size);
		return NULL;
	}
	cursor->position += (size_t)size;
	return cursor->data + cursor->position - size;
}

/* Checks `count` items at once, so that a hot loop over them needs no checks of its own. */
static inline const uint8_t *cursor_items(struct cursor *cursor, uint64_t count, size_t item_size,
					  const char *field)
{
	return cursor_bytes(cursor, saturating_multiply(count, item_size), field);
}

static inline uint64_t cursor_le(struct cursor *cursor, size_t size, const char *field)
{
	const uint8_t *bytes = cursor_bytes(cursor, size, field);

	return bytes ? load_le(bytes, size) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor, const char *field)
{
	return (uint8_t)cursor_le(cursor, 1, field);
}

static inline uint16_t cursor_u16(struct cursor *cursor, const char *field)
{
	return (uint16_t)cursor_le(cursor, 2, field);
}

static inline uint32_t cursor_u32(struct cursor *cursor, const char *field)
{
	return (uint32_t)cursor_le(cursor, 4, field);
}

static inline uint64_t cursor_u64(struct cursor *cursor, const char *field)
{
	return cursor_le(cursor, 8, field);
}

uint64_t cursor_varint(struct cursor *cursor, const char *field);

/* A varint that must not exceed `limit`. */
uint32_t cursor_count(struct cursor *cursor, uint32_t limit, const char *field);

/* The next `size` bytes as a cursor of their own; empty on failure. */
struct cursor cursor_slice(struct cursor *cursor, uint64_t size, const char *field);

/* What follows the next `offset` bytes, as a cursor of its own; empty if there are too few. */
struct cursor cursor_from(struct cursor cursor, uint64_t offset);

/* A varint size, then that many bytes. */
struct cursor cursor_sized(struct cursor *cursor, const char *field);

/* A string up to and including its NUL byte; "" on failure. It points into the data. */
const char *cursor_string(struct cursor *cursor, const char *field);

#endif
