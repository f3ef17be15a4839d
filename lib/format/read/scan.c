/* SPDX-License-Identifier: MIT */
#include "format/read/scan.h"

#include <inttypes.h>

#include "base/crc32c.h"
#include "base/error.h"
#include "format/container/framing.h"
#include "format/read/index_reader.h"

/*
 * A heavy job holds a whole decoded chunk of data, so limiting their number bounds the memory. The
 * light ones are limited apart, by their bytes, so that neither kind holds up the other.
 */
enum {
	MAX_HEAVY_JOBS = 8,
	MAX_JOBS = 64,
	MAX_LIGHT_BYTES = 8 << 20,
	LARGEST_LIGHT_SPARE = 1 << 16,
};

struct scan {
	struct chunk_stream stream;
	struct catalog *catalog;
	struct scan_settings settings;
	struct workers *workers;
	unsigned heavy_limit, heavy_pending;
	uint64_t light_bytes; /* the raw size of the light jobs that are pending */
	uint32_t trace;
	struct chunk_job *current, *spare[2]; /* free lists of light and heavy jobs */
	bool read_all, damaged;

	struct index index; /* empty unless a filter may pass over chunks */
	size_t next_entry;
	struct summary indexed; /* that entry's */
	bool awaits_recording;  /* the catalog cannot yet say which chunks to skip */

	struct buffer index_entry;
	uint32_t index_crc; /* of what the next index chunk should hold */
	uint64_t last_index_offset;
	uint64_t samples;
	struct scan_tally tally;
};

static uint64_t light_size(const struct chunk_job *job)
{
	return job->is_heavy ? 0 : job->chunk.header.raw_size;
}

static void keep_spare(struct scan *scan, struct chunk_job *job)
{
	if (!job || light_size(job) > LARGEST_LIGHT_SPARE) {
		chunk_job_destroy(job);
		return;
	}
	job->next_spare = scan->spare[job->is_heavy];
	scan->spare[job->is_heavy] = job;
}

static struct chunk_job *take_job(struct scan *scan, bool is_heavy)
{
	struct chunk_job *job =
		scan->spare[is_heavy] ? scan->spare[is_heavy] : chunk_job_create(&scan->settings);

	if (job) {
		scan->spare[is_heavy] = job->next_spare;
		job->file = scan->stream.input.name;
		job->trace = scan->trace;
		job->is_heavy = is_heavy;
		job->is_unwanted = false;
	}
	return job;
}

static bool is_unwanted(const struct scan *scan, const struct summary *summary)
{
	const struct scan_filter *filter = scan->settings.filter;
	const struct pebt_recording *recording =
		catalog_find_recording(scan->catalog, summary->recording_id);

	if (!filter->wants_recording(filter->context, summary->recording_id))
		return true;
	return recording && !(scan->settings.needs_sideband && summary->sideband) &&
	       !filter->may_keep(filter->context, summary, recording);
}

/* Returns the next chunk's index entry if it shows that the chunk can be skipped; else NULL. */
static const struct index_entry *find_unwanted(struct scan *scan)
{
	const struct index_entry *entries = scan->index.entries.items, *entry;
	uint64_t offset = scan->stream.input.offset;

	while (scan->next_entry < scan->index.entries.count &&
	       entries[scan->next_entry].offset < offset)
		scan->next_entry++;
	if (scan->next_entry == scan->index.entries.count)
		return NULL;
	entry = &entries[scan->next_entry];
	return entry->offset == offset && entry->type == CHUNK_DATA &&
			       summary_decode(entry->summary, &scan->indexed, NULL) == 0 &&
			       is_unwanted(scan, &scan->indexed)
		       ? entry
		       : NULL;
}

static void pass_over(struct scan *scan, const struct index_entry *entry, struct chunk_job *job)
{
	job->chunk.header = (struct chunk_header){ .type = CHUNK_DATA };
	job->chunk.offset = entry->offset;
	job->batch.encoded_summary = entry->summary;
	job->batch.summary.samples = scan->indexed.samples;
	job->batch.summary.last_time = scan->indexed.last_time;
	memcpy(job->batch.summary.recording_id, scan->indexed.recording_id, PEBT_RECORDING_ID_SIZE);
	job->is_unwanted = true;
	job->result = 1;
	chunk_stream_pass_over(&scan->stream, entry->end);
}

/* A failure to read becomes a job too, so that it is reported in order with the chunks. */
static int read_ahead(struct scan *scan, struct pebt_error *err)
{
	scan->awaits_recording &= workers_pending(scan->workers) > 0;
	while (!scan->read_all && !scan->awaits_recording && scan->light_bytes < MAX_LIGHT_BYTES &&
	       workers_pending(scan->workers) < (scan->heavy_limit > 1 ? MAX_JOBS : 1)) {
		const struct index_entry *unwanted = find_unwanted(scan);
		bool is_heavy = !unwanted && chunk_stream_peek(&scan->stream).type == CHUNK_DATA;
		struct chunk_job *job;

		if (is_heavy && scan->heavy_pending == scan->heavy_limit)
			break;
		job = take_job(scan, is_heavy);
		if (!job)
			return error_no_memory(err);
		if (unwanted)
			pass_over(scan, unwanted, job);
		else
			job->result = chunk_stream_next(&scan->stream, &job->chunk, &job->error);
		scan->read_all = job->result <= 0 && !error_is_damage(job->result);
		scan->awaits_recording =
			scan->index.entries.count && job->chunk.header.type == CHUNK_RECORDING;
		if (job->result == 0) {
			keep_spare(scan, job);
		} else {
			scan->heavy_pending += job->is_heavy;
			scan->light_bytes += light_size(job);
			workers_submit(scan->workers, &job->job);
		}
	}
	return 0;
}

static int take_recording(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	const struct scan_filter *filter = scan->settings.filter;
	struct stored_recording stored;
	struct arena arena = { 0 };
	struct cursor bytes;
	int ret = chunk_job_read_column(job, RECORDING_COLUMN, &bytes, err);

	if (ret == 0)
		ret = recording_decode(bytes, &arena, &stored, err);
	if (ret == 0 && (!filter || scan->settings.needs_every_chunk ||
			 filter->wants_recording(filter->context, stored.recording.id)))
		ret = catalog_add_recording(scan->catalog, scan->trace, &stored, bytes, err);
	arena_free(&arena);
	return ret;
}

static int check_index(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	uint32_t expected = scan->index_crc;
	uint64_t previous = scan->last_index_offset;
	struct cursor bytes;
	int ret = chunk_job_read_column(job, INDEX_COLUMN, &bytes, err);

	scan->index_crc = 0;
	scan->last_index_offset = job->chunk.offset;
	if (ret < 0 || scan->damaged)
		return ret;
	if (crc32c(0, bytes.data, bytes.size) != expected)
		return error_set(err, PEBT_ECORRUPT, "the index does not match the chunks");
	ret = column_read_bytes(&job->columns, PREVIOUS_INDEX_COLUMN, NULL, &bytes, err);
	if (ret == 0 && cursor_varint(&bytes, "offset") != previous)
		return error_set(err, PEBT_ECORRUPT, "it does not lead to the index before it");
	return ret;
}

static int check_end(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	struct cursor bytes;
	uint64_t written;
	int ret = chunk_job_read_column(job, END_COLUMN, &bytes, err);

	if (ret < 0)
		return chunk_job_blame(job, ret, err);
	written = cursor_le(&bytes, END_FIELD_SIZE, "sample count");
	if (written < scan->samples)
		cursor_reject(&bytes, "sample count", "is less than the chunks hold");
	if (cursor_le(&bytes, END_FIELD_SIZE, "index offset") != scan->last_index_offset &&
	    !scan->damaged)
		cursor_reject(&bytes, "index offset", "is not that of the last index");
	if (!cursor_ok(&bytes))
		return chunk_job_blame(job, cursor_check(&bytes, err), err);
	scan->tally.is_cut = false;
	scan->tally.lost_samples = written - scan->samples;
	if (scan->tally.lost_samples)
		return error_set(err, PEBT_ECORRUPT,
				 "%s: %" PRIu64 " of its %" PRIu64 " samples are lost", job->file,
				 scan->tally.lost_samples, written);
	return 0;
}

static int take_data(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	int ret = job->is_unwanted
			  ? 0
			  : catalog_add_batch(scan->catalog, scan->trace, &job->batch, err);

	scan->samples += job->batch.summary.samples;
	catalog_add_summary(scan->catalog, scan->trace, &job->batch.summary);
	return ret;
}

static int take_listed_chunk(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	const struct chunk_header *header = &job->chunk.header;

	switch (header->type) {
	case CHUNK_DATA:
		return take_data(scan, job, err);
	case CHUNK_RECORDING:
		return take_recording(scan, job, err);
	case CHUNK_OBJECT:
		return scan->settings.skips_contents
			       ? 0
			       : catalog_add_contents(scan->catalog, scan->trace, &job->object,
						      err);
	default:
		scan->tally.unknown_chunks++;
		return header->flags & CHUNK_REQUIRED
			       ? error_set(err, PEBT_EVERSION,
					   "it is required, and needs a newer pebt")
			       : 0;
	}
}

static int take_chunk(struct scan *scan, struct chunk_job *job, struct pebt_error *err)
{
	uint32_t type = job->chunk.header.type;
	struct cursor summary =
		type == CHUNK_DATA ? job->batch.encoded_summary : (struct cursor){ 0 };
	int ret;

	scan->tally.chunks++;
	if (type == CHUNK_INDEX)
		return chunk_job_blame(job, check_index(scan, job, err), err);
	if (type == CHUNK_END)
		return check_end(scan, job, err);
	scan->catalog->bytes_read += job->is_unwanted ? 0 : job->chunk.header.stored_size;
	ret = take_listed_chunk(scan, job, err);
	buffer_clear(&scan->index_entry);
	index_add(&scan->index_entry, type, job->chunk.offset, summary.data, summary.size);
	scan->index_crc = crc32c(scan->index_crc, scan->index_entry.data, scan->index_entry.size);
	return chunk_job_blame(job, scan->index_entry.failed ? error_no_memory(err) : ret, err);
}

int scan_next(struct scan *scan, struct scan_item *item, struct pebt_error *err)
{
	struct chunk_job *job;
	bool is_data;
	int ret;

	keep_spare(scan, scan->current);
	scan->current = NULL;
	ret = read_ahead(scan, err);
	if (ret < 0)
		return ret;
	job = scan->current = (struct chunk_job *)workers_collect(scan->workers, true);
	if (!job)
		return 0;
	scan->heavy_pending -= job->is_heavy;
	scan->light_bytes -= light_size(job);
	/* A batch without stacks is small, so decode one more while the caller uses it. */
	if (job->is_heavy && job->batch.detail == STACKS_GRAPH && scan->heavy_limit > 1 &&
	    (ret = read_ahead(scan, err)) < 0)
		return ret;
	ret = job->result < 0 ? error_copy(err, &job->error) : take_chunk(scan, job, err);
	scan->damaged |= ret < 0;
	is_data = job->chunk.header.type == CHUNK_DATA && !job->is_unwanted;
	*item = (struct scan_item){ .batch = is_data ? &job->batch : NULL,
				    .records = job->has_records ? job->records : NULL,
				    .ips = &job->ips,
				    .counts = &job->counts,
				    .offset = job->chunk.offset };
	if (ret >= 0 && is_data && item->records)
		records_begin(job->records, &job->batch);
	return ret < 0 ? ret : 1;
}

int scan_open(struct input *input, struct catalog *catalog, uint32_t trace,
	      const struct scan_settings *settings, struct scan **result, struct pebt_error *err)
{
	struct scan *scan = calloc(1, sizeof(*scan));
	unsigned threads = thread_count(settings->threads);
	int ret;

	*result = NULL;
	if (!scan) {
		input_close(input);
		return error_no_memory(err);
	}
	scan->catalog = catalog;
	scan->settings = *settings;
	scan->trace = trace;
	scan->tally.is_cut = true;
	scan->heavy_limit = (unsigned)min_u64(threads, MAX_HEAVY_JOBS);
	scan->workers = workers_create(threads > 1 ? threads : 0);
	if (settings->filter && !settings->needs_every_chunk)
		index_read(&scan->index, input);
	ret = chunk_stream_open(&scan->stream, input, err);
	if (ret == 0 && !scan->workers)
		ret = error_no_memory(err);
	if (ret < 0)
		scan_close(scan);
	else
		*result = scan;
	return ret;
}

struct scan_tally scan_tally(const struct scan *scan)
{
	struct scan_tally tally = scan->tally;

	tally.version = scan->stream.version;
	tally.bytes = scan->stream.input.offset;
	tally.lost_bytes = scan->stream.lost_bytes;
	return tally;
}

void scan_close(struct scan *scan)
{
	if (!scan)
		return;
	keep_spare(scan, scan->current);
	while (scan->workers && workers_pending(scan->workers))
		keep_spare(scan, (struct chunk_job *)workers_collect(scan->workers, true));
	workers_destroy(scan->workers);
	while (scan->spare[false] || scan->spare[true])
		chunk_job_destroy(take_job(scan, scan->spare[true]));
	summary_free(&scan->indexed);
	index_free(&scan->index);
	buffer_free(&scan->index_entry);
	chunk_stream_close(&scan->stream);
	free(scan);
}
