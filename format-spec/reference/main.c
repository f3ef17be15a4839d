/* SPDX-License-Identifier: MIT */
/*
 * The reference decoder of the pebt trace format. It checks a trace against ../README.md, and lists
 * all that it holds: the records of each data chunk, then the recordings, then the objects.
 *
 * It is written from that document alone and shares no code with libpebt, so that where the two
 * agree, the document is known to be enough. It stops at the first damage.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data.h"
#include "fail.h"
#include "index.h"

enum {
	EXIT_USAGE = 2,
	FIRST_BUFFER_SIZE = 1 << 16
};

struct trace {
	struct arena file_arena;
	struct arena chunk_arena; /* cleared after each chunk */
	struct recordings recordings;
	struct objects objects;
	struct scan scan;
};

/* Asks for no size, so that the file may be a pipe. */
static struct bytes read_file(struct arena *arena, const char *path)
{
	FILE *file = fopen(path, "rb");
	struct bytes contents = { (const uint8_t *)"", 0 };

	if (!file)
		fail("cannot open: %s", strerror(errno));
	for (size_t capacity = FIRST_BUFFER_SIZE; !feof(file); capacity *= 2) {
		struct arena larger = { NULL };
		uint8_t *buffer = arena_array(&larger, capacity, 1);

		memcpy(buffer, contents.data, contents.size);
		arena_clear(arena);
		*arena = larger;
		contents.data = buffer;
		contents.size += fread(buffer + contents.size, 1, capacity - contents.size, file);
		if (ferror(file))
			fail("cannot read: %s", strerror(errno));
	}
	fclose(file);
	return contents;
}

static void decode_recording_chunk(struct trace *trace, const struct chunk *chunk)
{
	/* cntd is there only to stop a reader of version 1.0, so its content is ignored. */
	struct columns columns = columns_read(&trace->chunk_arena, chunk, "recd cntd ");
	struct description description = description_read(&columns);

	recordings_add(&trace->recordings, &description);
}

/* Returns its summary. */
static struct bytes decode_data_chunk(struct trace *trace, const struct chunk *chunk)
{
	struct data_chunk data = data_chunk_read(&trace->chunk_arena, chunk);

	recordings_add(&trace->recordings, &data.tables->description);
	for (size_t row = 0; row < data.tables->rows[TABLE_OBJECTS]; row++)
		objects_add(&trace->objects, &data.addresses->objects[row]);
	trace->scan.sample_count += data.tables->rows[TABLE_SAMPLES];
	data_chunk_print(&data);
	return columns_open(&data.tables->columns, "summ").bytes;
}

/* For any chunk that an index lists. */
static void decode_listed_chunk(struct trace *trace, const struct chunk *chunk)
{
	struct bytes summary = { NULL, 0 };

	if (tag_is(chunk->type, "RECD")) {
		decode_recording_chunk(trace, chunk);
	} else if (tag_is(chunk->type, "DATA")) {
		summary = decode_data_chunk(trace, chunk);
	} else if (tag_is(chunk->type, "OBJT")) {
		objects_read_chunk(&trace->objects, chunk);
	} else if (chunk->required) {
		struct tag type = tag_printable(chunk->type);

		fail("chunk type %s is required, but this reader does not know it", type.text);
	}
	scan_add(&trace->scan, chunk, summary);
}

static void decode_file(struct trace *trace, const char *path)
{
	fail_set_place(path, 0);

	struct cursor file = cursor_over("the file", read_file(&trace->file_arena, path));
	bool ended = false;

	file_header_read(&file);
	for (uint64_t sequence = 0; !ended; sequence++) {
		fail_set_place(path, file.position);
		if (cursor_left(&file) == 0)
			fail("cut short: there is no end marker");

		struct chunk chunk = chunk_read(&file, sequence);

		ended = tag_is(chunk.type, "DONE");
		if (ended)
			end_marker_check(&trace->scan, &trace->chunk_arena, &chunk);
		else if (tag_is(chunk.type, "INDX"))
			index_check(&trace->scan, &trace->chunk_arena, &chunk);
		else
			decode_listed_chunk(trace, &chunk);
		arena_clear(&trace->chunk_arena);
	}
	fail_set_place(path, file.position);
	if (cursor_left(&file) > 0)
		fail("bytes follow the end marker");
}

int main(int argc, char **argv)
{
	/* Static, so that a leak checker still finds its memory after a failure. */
	static struct trace trace;

	if (argc != 2) {
		fputs("usage: reference-decoder FILE\n", stderr);
		return EXIT_USAGE;
	}
	decode_file(&trace, argv[1]);
	recordings_print(&trace.recordings);
	objects_print(&trace.objects);
	if (fflush(stdout) != 0 || ferror(stdout))
		fail("cannot write the listing");
	arena_clear(&trace.objects.arena);
	arena_clear(&trace.recordings.arena);
	arena_clear(&trace.file_arena);
	return EXIT_SUCCESS;
}
