/* SPDX-License-Identifier: MIT */
/*
 * Encodes and decodes object chunks, each of which adds to what is known about one object. See
 * "Object chunks" in format-spec/.
 */
#ifndef FORMAT_COLUMNS_OBJECT_CODEC_H
#define FORMAT_COLUMNS_OBJECT_CODEC_H

#include <pebt/recording.h>

#include "format/columns/column_reader.h"
#include "format/columns/column_writer.h"
#include "model/contents.h"

struct object_chunk {
	uint32_t id;
	struct pebt_object object;
	struct contents contents; /* its arena also holds the object's strings */
};

void object_encode(struct column_writer *out, uint32_t id, const struct pebt_object *object,
		   const struct contents *contents);

/* `chunk` must be zeroed. Free its contents afterwards, also on failure. */
int object_decode(struct column_reader *columns, struct object_chunk *chunk,
		  struct pebt_error *err);

#endif
