/* SPDX-License-Identifier: MIT */
#include "render/page/data/parts.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/gzip.h"

enum {
	MAX_PART_NAME = 32
};

void put_base64(struct buffer *out, const void *bytes, size_t size)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const uint8_t *from = bytes;
	uint8_t *to = buffer_extend(out, (size + 2) / 3 * 4);

	for (size_t at = 0; to && at < size; at += 3) {
		uint32_t group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < size ? from[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			*to++ = (uint8_t)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
}

struct json *part_begin(struct parts *parts)
{
	parts->json = (struct json){ .out = &parts->sink.bytes };
	json_open(&parts->json, NULL, '{');
	return &parts->json;
}

struct document part_document(struct parts *parts, const char *key, size_t top)
{
	json_key(&parts->json, key);
	return (struct document){ .sink = &parts->sink, .format = FORMAT_JSON, .top = top };
}

void part_end(struct parts *parts, const char *name, ...)
{
	char whole_name[MAX_PART_NAME];
	struct buffer packed = { 0 };
	va_list arguments;

	va_start(arguments, name);
	vsnprintf(whole_name, sizeof(whole_name), name, arguments);
	va_end(arguments);
	json_close(&parts->json, '}');
	put_gzipped(&packed, &parts->sink.bytes);
	put_format(parts->page, "<script type=\"application/gzip\" id=\"%s/%s\">", parts->folder,
		   whole_name);
	put_base64(parts->page, packed.data, packed.size);
	put_plain(parts->page, "</script>\n");
	parts->page->failed |= packed.failed;
	buffer_free(&packed);
	part_drop(parts);
}

void part_drop(struct parts *parts)
{
	parts->page->failed |= parts->sink.bytes.failed;
	buffer_free(&parts->sink.bytes);
}
