/* SPDX-License-Identifier: MIT */
/*
 * The data of a page is in parts: JSON, gzipped, in base64. The viewer unpacks each when it first
 * needs it, and no text from a trace is ever parsed as HTML. viewer/data/schema.d.ts describes
 * them.
 */
#ifndef RENDER_PAGE_DATA_PARTS_H
#define RENDER_PAGE_DATA_PARTS_H

#include "base/workers.h"
#include "table/document.h"
#include "table/json.h"

/* Set `page`, `folder` and `workers`, and zero the rest. Any lack of memory goes to `page`. */
struct parts {
	struct buffer *page;
	const char *folder;      /* the start of the names of the next parts */
	struct workers *workers; /* which compress one part while the next is made */
	struct sink sink;
	struct json json;
};

/* Starts a part, which is one JSON object, and gives the writer of its members. */
struct json *part_begin(struct parts *parts);

/* Starts a member whose value is what a command prints with --format json. */
struct document part_document(struct parts *parts, const char *key, size_t top);

/* The name must be pebt's own text. */
void part_end(struct parts *parts, const char *name, ...) PRINTF_LIKE(2);

/* Ends a part that has turned out to have nothing to show. */
void part_drop(struct parts *parts);

/* Waits until all the parts that have ended are in the page. */
void parts_flush(struct parts *parts);

void put_base64(struct buffer *out, const void *bytes, size_t size);

void json_numbers(struct json *json, const char *key, const uint64_t *values, size_t count);

#endif
