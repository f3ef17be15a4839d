/* SPDX-License-Identifier: MIT */
#include "index.h"

#include <inttypes.h>

#include "fail.h"

struct scanned_chunk {
	struct scanned_chunk *next;
	struct tag type;
	uint64_t offset;
	struct bytes summary;
};

void scan_add(struct scan *scan, const struct chunk *chunk, struct bytes summary)
{
	struct scanned_chunk *scanned = arena_array(&scan->arena, 1, sizeof(*scanned));

	scanned->type = chunk->type;
	scanned->offset = chunk->offset;
	scanned->summary = bytes_copy(&scan->arena, summary);
	if (scan->last)
		scan->last->next = scanned;
	else
		scan->first = scanned;
	scan->last = scanned;
}

static void check_item(struct cursor *indx, const struct scanned_chunk *scanned)
{
	struct tag type = cursor_tag(indx);
	uint64_t offset = cursor_varint(indx);
	struct bytes summary = cursor_sized(indx);

	if (!tag_is(type, scanned->type.text) || offset != scanned->offset ||
	    !bytes_equal(summary, scanned->summary))
		fail("the index is wrong about the chunk at 0x%" PRIx64, scanned->offset);
}

void index_check(struct scan *scan, struct arena *arena, const struct chunk *chunk)
{
	struct columns columns = columns_read(arena, chunk, "indx prev ");
	struct cursor indx = columns_open(&columns, "indx");
	struct cursor prev = columns_open(&columns, "prev");

	for (const struct scanned_chunk *scanned = scan->first; scanned; scanned = scanned->next)
		check_item(&indx, scanned);
	cursor_expect_end(&indx);
	if (scan->index_offset != 0 && cursor_varint(&prev) != scan->index_offset)
		fail("prev is not the offset of the index chunk before this one");
	cursor_expect_end(&prev);

	arena_clear(&scan->arena);
	scan->first = scan->last = NULL;
	scan->index_offset = chunk->offset;
}

void end_marker_check(const struct scan *scan, struct arena *arena, const struct chunk *chunk)
{
	struct columns columns = columns_read(arena, chunk, "done ");
	struct cursor done = columns_open(&columns, "done");
	uint64_t sample_count = cursor_u64(&done);
	uint64_t index_offset = cursor_u64(&done);

	if (scan->index_offset == 0 || scan->first)
		fail("no index chunk comes right before the end marker");
	if (sample_count != scan->sample_count)
		fail("the end marker counts %" PRIu64 " samples, but the trace has %" PRIu64,
		     sample_count, scan->sample_count);
	if (index_offset != scan->index_offset)
		fail("the end marker has the wrong offset for the last index chunk");
}
