/* SPDX-License-Identifier: MIT */
#include "render/page/data/parts.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/gzip.h"

enum {
	MAX_PART_NAME = 32,
	MOST_PENDING = 4,
};

struct packing_job {
	struct job job;
	const char *folder;
	char name[MAX_PART_NAME];
	struct buffer json, packed;
};

void put_base64(struct buffer *out, const void *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const uint8_t *from = bytes;
	uint8_t *to = buffer_extend(out, (size + 2) / 3 * 4);

	for (size_t at = 0; to && at < size; at += 3) {
		uint32_t group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < size ? from[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			*to++ = (uint8_t)(at + i <= size ? digits[group >> (18 - 6 * i) & 63]
							 : '=');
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

static void pack(struct job *job)
{
	struct packing_job *part = (struct packing_job *)job;

	put_gzipped(&part->packed, &part->json);
	buffer_free(&part->json);
}

static void put_oldest(struct parts *parts)
{
	struct packing_job *part = (struct packing_job *)workers_collect(parts->workers, true);

	put_format(parts->page, "<script type=\"application/gzip\" id=\"%s/%s\">", part->folder,
		   part->name);
	put_base64(parts->page, part->packed.data, part->packed.size);
	put_plain(parts->page, "</script>\n");
	parts->page->failed |= part->packed.failed;
	buffer_free(&part->packed);
	free(part);
}

void part_end(struct parts *parts, const char *name, ...)
{
	struct packing_job *part = malloc(sizeof(*part));
	va_list arguments;

	if (!part) {
		parts->page->failed = true;
		part_drop(parts);
		return;
	}
	json_close(&parts->json, '}');
	*part = (struct packing_job){ .job.run = pack,
				      .folder = parts->folder,
				      .json = parts->sink.bytes };
	parts->sink.bytes = (struct buffer){ 0 };
	va_start(arguments, name);
	vsnprintf(part->name, sizeof(part->name), name, arguments);
	va_end(arguments);
	workers_submit(parts->workers, &part->job);
	if (workers_pending(parts->workers) > MOST_PENDING)
		put_oldest(parts);
}

void parts_flush(struct parts *parts)
{
	while (workers_pending(parts->workers))
		put_oldest(parts);
}

void part_drop(struct parts *parts)
{
	parts->page->failed |= parts->sink.bytes.failed;
	buffer_free(&parts->sink.bytes);
}

void json_numbers(struct json *json, const char *key, const uint64_t *values, size_t count)
{
	json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		json_number(json, NULL, values[i]);
	json_close(json, ']');
}
