/* SPDX-License-Identifier: MIT */
/* The index and the end marker. See "Index chunks" and "The end marker" in format-spec/. */
#ifndef FORMAT_CONTAINER_INDEX_H
#define FORMAT_CONTAINER_INDEX_H

#include "base/buffer.h"

#define INDEX_COLUMN "indx"
#define PREVIOUS_INDEX_COLUMN "prev"
#define END_COLUMN "done"

enum {
	END_FIELD_SIZE = 8 /* fixed, so that the marker can be found from the end of a file */
};

static inline void index_add(struct buffer *index, uint32_t type, uint64_t offset,
			     const void *summary, size_t summary_size)
{
	buffer_put_le(index, type, sizeof(type));
	buffer_put_varint(index, offset);
	buffer_put_sized(index, summary, summary_size);
}

#endif
