/* SPDX-License-Identifier: MIT */
/* "Index chunks" and "The end marker": both must equal what the scan finds. */
#ifndef REFERENCE_INDEX_H
#define REFERENCE_INDEX_H

#include "columns.h"

/* What the scan has found. All zeros is the start of a trace. */
struct scan {
	struct arena arena;
	struct scanned_chunk *first, *last; /* the chunks since the last index chunk */
	uint64_t index_offset;              /* of the last index chunk, or 0 */
	uint64_t sample_count;
};

/* Notes a chunk that the next index must list. Copies @summary. */
void scan_add(struct scan *scan, const struct chunk *chunk, struct bytes summary);

void index_check(struct scan *scan, struct arena *arena, const struct chunk *chunk);
void end_marker_check(const struct scan *scan, struct arena *arena, const struct chunk *chunk);

#endif
