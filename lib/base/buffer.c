/* SPDX-License-Identifier: MIT */
#include "base/buffer.h"

#include <string.h>

#include "base/array.h"
#include "base/numbers.h"

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
	if (buffer->failed ||
	    (size >= buffer->capacity - buffer->size &&
	     (size > SIZE_MAX - buffer->size ||
	      !array_grow(&buffer->data, &buffer->capacity, buffer->size + size, 1)))) {
		buffer->failed = true;
		return NULL;
	}
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

void buffer_put(struct buffer *buffer, const void *data, size_t size)
{
	uint8_t *to = buffer_extend(buffer, size);

	if (to && size)
		memcpy(to, data, size);
}

void buffer_put_le(struct buffer *buffer, uint64_t value, size_t size)
{
	uint8_t *to = buffer_extend(buffer, size);

	if (to)
		store_le(to, value, size);
}

void buffer_put_varint(struct buffer *buffer, uint64_t value)
{
	uint8_t *to = buffer_extend(buffer, (bit_length(value | 1) + 6) / 7);

	for (; to && value >= 0x80; value >>= 7)
		*to++ = (uint8_t)(value | 0x80);
	if (to)
		*to = (uint8_t)value;
}

void buffer_put_sized(struct buffer *buffer, const void *data, size_t size)
{
	buffer_put_varint(buffer, size);
	buffer_put(buffer, data, size);
}

void buffer_put_string(struct buffer *buffer, const char *text)
{
	if (!text)
		text = "";
	buffer_put(buffer, text, strlen(text) + 1);
}

const char *buffer_text(struct buffer *buffer)
{
	buffer_put_string(buffer, "");
	return buffer->failed ? "" : (const char *)buffer->data;
}

void buffer_drop_front(struct buffer *buffer, size_t size)
{
	buffer->size -= size;
	if (size && buffer->size)
		memmove(buffer->data, buffer->data + size, buffer->size);
}

void buffer_clear(struct buffer *buffer)
{
	buffer->size = 0;
	buffer->failed = false;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
