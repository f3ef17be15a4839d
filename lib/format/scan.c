/* SPDX-License-Identifier: MIT */
#include "format/scan.h"

#include <inttypes.h>

#include "base/crc32c.h"
#include "base/error.h"
#include "base/workers.h"
#include "format/chunk_stream.h"
#include "format/index.h"
#include "format/object_codec.h"

/* A job holds a whole decoded chunk, so their number bounds the memory. */
enum {
	MAX_JOBS_AHEAD = 8
};

struct chunk_job {
	struct job job;
	const struct scan_task *task;
	struct chunk chunk;
	struct column_reader columns;
	struct batch batch;
	struct object_chunk object;
	void *state;
	int result; /* of reading the chunk, and then of decoding it */
	struct pebt_error error;
	const char *file;
	struct chunk_job *next_spare;
};

struct scan {
	struct chunk_stream stream;
	struct catalog *catalog;
	const struct scan_task *task;
	struct workers *workers;
	unsigned jobs_ahead;
	uint32_t trace;
	struct chunk_job *current, *spare;
	bool read_all, damaged;
	struct buffer index_entry;
	uint32_t index_crc; /* of what the next index chunk should hold */
	uint64_t samples;
};

static int name_chunk(const struct chunk_job *job, int result, struct pebt_error *err)
{
	if (result < 0)
		error_add_context(err, "%s: offset 0x%" PRIx64 ": chunk '%s'", job->file,
				  job->chunk.offset, tag_text(job->chunk.header.type).text);
	return result;
}

static int open_columns(struct chunk_job *job, struct pebt_error *err)
{
	const struct chunk *chunk = &job->chunk;

	return column_reader_open(&job->columns,
				  cursor_over(chunk->payload.data, chunk->payload.size),
				  chunk->header.raw_size, err);
}

static int decode_data(struct chunk_job *job)
{
	int ret = batch_open(&job->batch, &job->columns, &job->error);

	return ret == 0 && job->task
		       ? job->task->run(&job->batch, job->state, job->task->settings, &job->error)
		       : ret;
}

static void decode(struct job *base)
{
	struct chunk_job *job = (struct chunk_job *)base;
	uint32_t type = job->chunk.header.type;
	int ret;

	if (job->result < 0 || (type != CHUNK_DATA && type != CHUNK_OBJECT))
		return;
	contents_free(&job->object.contents);
	job->object = (struct object_chunk){ 0 };
	ret = open_columns(job, &job->error);
	if (ret == 0)
		ret = type == CHUNK_DATA ? decode_data(job)
					 : object_decode(&job->columns, &job->object, &job->error);
	job->result = name_chunk(job, ret, &job->error);
}

static void keep_spare(struct scan *scan, struct chunk_job *job)
{
	if (!job)
		return;
	job->next_spare = scan->spare;
	scan->spare = job;
}

static struct chunk_job *take_job(struct scan *scan)
{
	struct chunk_job *job = scan->spare;

	if (job) {
		scan->spare = job->next_spare;
		return job;
	}
	job = calloc(1, sizeof(*job));
	if (!job)
		return NULL;
	job->job.run = decode;
	job->task = scan->task;
	job->file = scan->stream.input.name;
	job->state = calloc(1, scan->task ? scan->task->state_size + 1 : 1);
	if (job->state)
		return job;
	free(job);
	return NULL;
}

/* A failure to read becomes a job too, so that it is reported in its place. */
static int read_ahead(struct scan *scan, struct pebt_error *err)
{
	while (!scan->read_all && workers_pending(scan->workers) < scan->jobs_ahead) {
		struct chunk_job *job = take_job(scan);

		if (!job)
			return error_no_memory(err);
		job->result = chunk_stream_next(&scan->stream, &job->chunk, &job->error);
		scan->read_all = job->result <= 0 && !error_is_damage(job->result);
		if (job->result == 0)
			keep_spare(scan, job);
		else
			workers_submit(scan->workers, &job->job);
	}
	return 0;
}

static int take_data(struct scan *scan, struct batch *batch, struct pebt_error *err)
{
	int ret =
		catalog_add_recording(scan->catalog, &batch->stored, batch->encoded_recording, err);

	if (ret < 0)
		return ret;
	batch->recording = (uint32_t)ret;
	if (!array_resize(&batch->object_numbers, batch->objects.count))
		return error_no_memory(err);
	for (size_t row = 0; row < batch->objects.count; row++) {
		uint32_t id = (uint32_t)batch_get(batch, COLUMN_OBJECT_ID, row);

		batch->object_numbers.items[row] = catalog_add_object(
			scan->catalog, scan->trace, id, &batch->objects.items[row]);
		if (!batch->object_numbers.items[row])
			return error_no_memory(err);
	}
	scan->samples += batch->summary.samples;
	return 0;
}

/* For a chunk that has one column to be read. */
static int read_main_column(struct chunk_job *job, const char *name, struct cursor *bytes,
			    struct pebt_error *err)
{
	int ret = open_columns(job, err);

	if (ret < 0)
		return ret;
	column_reader_expect(&job->columns, name);
	if (job->chunk.header.type == CHUNK_INDEX)
		column_reader_expect(&job->columns, PREVIOUS_INDEX_COLUMN);
	ret = column_reader_check_known(&job->columns, err);
	return ret < 0 ? ret : column_read_bytes(&job->columns, name, NULL, bytes, err);
}

static int take_recording(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	struct stored_recording stored;
	struct arena arena = { 0 };
	struct cursor bytes;
	int ret = read_main_column(job, RECORDING_COLUMN, &bytes, err);

	if (ret == 0)
		ret = recording_decode(bytes, &arena, &stored, err);
	if (ret == 0)
		ret = catalog_add_recording(scan->catalog, &stored, bytes, err);
	arena_free(&arena);
	return ret;
}

static int take_object(struct scan *scan, struct object_chunk *chunk, struct pebt_error *err)
{
	uint32_t object = catalog_add_object(scan->catalog, scan->trace, chunk->id, &chunk->object);

	return object && contents_absorb(catalog_contents(scan->catalog, object), &chunk->contents)
		       ? 0
		       : error_no_memory(err);
}

static int check_index(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	uint32_t expected = scan->index_crc;
	struct cursor bytes;
	int ret = read_main_column(job, INDEX_COLUMN, &bytes, err);

	scan->index_crc = 0;
	if (ret == 0 && !scan->damaged && crc32c(0, bytes.data, bytes.size) != expected)
		return error_set(err, PEBT_ECORRUPT, "the index does not match the chunks");
	return ret;
}

static int check_end(const struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	struct cursor bytes;
	uint64_t written;
	int ret = read_main_column(job, END_COLUMN, &bytes, err);

	if (ret < 0)
		return name_chunk(job, ret, err);
	written = cursor_le(&bytes, END_FIELD_SIZE, "sample count");
	if (written < scan->samples)
		cursor_reject(&bytes, "sample count", "is less than the chunks hold");
	if (!cursor_ok(&bytes))
		return name_chunk(job, cursor_check(&bytes, err), err);
	if (written > scan->samples)
		return error_set(err, PEBT_ECORRUPT,
				 "%s: %" PRIu64 " of its %" PRIu64 " samples are lost", job->file,
				 written - scan->samples, written);
	return 0;
}

static int take_chunk(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	const struct chunk_header *header = &job->chunk.header;
	struct cursor summary = { 0 };
	int ret = 0;

	switch (header->type) {
	case CHUNK_INDEX:
		return name_chunk(job, check_index(scan, job, err), err);
	case CHUNK_END:
		return check_end(scan, job, err);
	case CHUNK_DATA:
		ret = take_data(scan, &job->batch, err);
		summary = job->batch.encoded_summary;
		break;
	case CHUNK_RECORDING:
		ret = take_recording(scan, job, err);
		break;
	case CHUNK_OBJECT:
		ret = take_object(scan, &job->object, err);
		break;
	default:
		if (header->flags & CHUNK_REQUIRED)
			ret = error_set(err, PEBT_EVERSION,
					"it is required, and needs a newer pebt");
	}
	buffer_clear(&scan->index_entry);
	index_add(&scan->index_entry, header->type, job->chunk.offset, summary.data, summary.size);
	scan->index_crc = crc32c(scan->index_crc, scan->index_entry.data, scan->index_entry.size);
	return name_chunk(job, scan->index_entry.failed ? error_no_memory(err) : ret, err);
}

int scan_next(struct scan *scan, struct scan_item *item, struct pebt_error *err)
{
	struct chunk_job *job;
	int ret;

	keep_spare(scan, scan->current);
	scan->current = NULL;
	ret = read_ahead(scan, err);
	if (ret < 0)
		return ret;
	job = scan->current = (struct chunk_job *)workers_collect(scan->workers, true);
	if (!job)
		return 0;
	ret = job->result < 0 ? error_copy(err, &job->error) : take_chunk(scan, job, err);
	scan->damaged |= ret < 0;
	*item = (struct scan_item){ job->chunk.header.type == CHUNK_DATA ? &job->batch : NULL,
				    job->state };
	return ret < 0 ? ret : 1;
}

int scan_open(struct input *input, struct catalog *catalog, const struct scan_task *task,
	      unsigned threads, struct scan **result, struct pebt_error *err)
{
	struct scan *scan = calloc(1, sizeof(*scan));
	int ret;

	*result = NULL;
	if (!scan) {
		input_close(input);
		return error_no_memory(err);
	}
	threads = thread_count(threads);
	scan->catalog = catalog;
	scan->task = task;
	scan->trace = catalog->traces++;
	scan->jobs_ahead = threads > 1 ? (unsigned)min_u64(threads, MAX_JOBS_AHEAD) : 1;
	scan->workers = workers_create(threads > 1 ? threads : 0);
	ret = chunk_stream_open(&scan->stream, input, err);
	if (ret == 0 && !scan->workers)
		ret = error_no_memory(err);
	if (ret < 0)
		scan_close(scan);
	else
		*result = scan;
	return ret;
}

struct format_version scan_version(const struct scan *scan)
{
	return scan->stream.version;
}

uint64_t scan_bytes_read(const struct scan *scan)
{
	return scan->stream.input.offset;
}

void scan_close(struct scan *scan)
{
	if (!scan)
		return;
	keep_spare(scan, scan->current);
	while (scan->workers && workers_pending(scan->workers))
		keep_spare(scan, (struct chunk_job *)workers_collect(scan->workers, true));
	workers_destroy(scan->workers);
	while (scan->spare) {
		struct chunk_job *job = take_job(scan);

		if (job->task && job->task->free_state)
			job->task->free_state(job->state);
		free(job->state);
		batch_free(&job->batch);
		contents_free(&job->object.contents);
		column_reader_free(&job->columns);
		buffer_free(&job->chunk.payload);
		free(job);
	}
	buffer_free(&scan->index_entry);
	chunk_stream_close(&scan->stream);
	free(scan);
}
