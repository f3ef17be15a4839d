/* SPDX-License-Identifier: MIT */
/* Reads the index of a trace from the end of its file. A zeroed index is empty. */
#ifndef FORMAT_READ_INDEX_READER_H
#define FORMAT_READ_INDEX_READER_H

#include "base/arena.h"
#include "base/array.h"
#include "base/input.h"

struct index_entry {
	uint32_t type;
	uint64_t offset, end;
	struct cursor summary;
};

struct index {
	ARRAY(struct index_entry) entries; /* in the file's order */
	struct arena summaries;
};

/* The index only saves time, so if it is missing or damaged, `index` is just left empty. */
void index_read(struct index *index, const struct input *input);

void index_free(struct index *index);

#endif
