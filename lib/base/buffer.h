/* SPDX-License-Identifier: MIT */
/*
 * Bytes being put together. A zeroed buffer is empty. Running out of memory sets `failed` and
 * makes later writes do nothing, so a run of writes needs one check, at its end.
 */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
	uint8_t *data;
	size_t size, capacity;
	bool failed;
};

/* Appends `size` uninitialised bytes and gives their address, or NULL. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size);

void buffer_put(struct buffer *buffer, const void *data, size_t size);
void buffer_put_le(struct buffer *buffer, uint64_t value, size_t size);
void buffer_put_varint(struct buffer *buffer, uint64_t value);

/* The size as a varint, then the bytes. */
void buffer_put_sized(struct buffer *buffer, const void *data, size_t size);

/* With its NUL byte. NULL is written as the empty string. */
void buffer_put_string(struct buffer *buffer, const char *text);

/* Ends it with a NUL, and gives its text, which is empty if memory has run out. */
const char *buffer_text(struct buffer *buffer);

/* Removes the first `size` bytes. The buffer must have at least that many. */
void buffer_drop_front(struct buffer *buffer, size_t size);

void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
