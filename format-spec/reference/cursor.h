/* SPDX-License-Identifier: MIT */
/* The checked cursor that all input goes through, and the types under "Conventions". */
#ifndef REFERENCE_CURSOR_H
#define REFERENCE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arena.h"

#define POWER_OF_2(exponent) (UINT64_C(1) << (exponent))

/* Borrowed bytes. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

struct cursor {
	const char *what; /* names the bytes in messages */
	struct bytes bytes;
	size_t position; /* never exceeds the size */
};

/* The characters of a tag, and a NUL. */
struct tag {
	char text[5];
};

bool bytes_equal(struct bytes a, struct bytes b);
struct bytes bytes_copy(struct arena *arena, struct bytes bytes);

struct cursor cursor_over(const char *what, struct bytes bytes);
size_t cursor_left(const struct cursor *cursor);
_Noreturn void cursor_fail(const struct cursor *cursor, const char *cause);
void cursor_expect_end(const struct cursor *cursor);

/* None of these returns if its bytes are missing or malformed. */
struct bytes cursor_bytes(struct cursor *cursor, uint64_t size);
uint8_t cursor_u8(struct cursor *cursor);
uint16_t cursor_u16(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
uint64_t cursor_varint(struct cursor *cursor);
size_t cursor_count(struct cursor *cursor, size_t most);
const char *cursor_string(struct cursor *cursor);
struct bytes cursor_sized(struct cursor *cursor);
struct tag cursor_tag(struct cursor *cursor);

/* Adds the next byte to @value as byte @place of a varint. Returns whether another follows. */
bool cursor_varint_byte(struct cursor *cursor, unsigned place, uint64_t *value);

bool tag_is(struct tag tag, const char *text);

/* For messages: a tag in a damaged file may hold anything. */
struct tag tag_printable(struct tag tag);

bool has_bit(uint64_t bits, unsigned bit);
uint64_t unzigzag(uint64_t value);

#endif
