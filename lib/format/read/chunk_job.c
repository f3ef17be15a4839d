/* SPDX-License-Identifier: MIT */
#include "format/read/chunk_job.h"

#include <inttypes.h>

#include "base/error.h"
#include "format/container/framing.h"
#include "format/read/records.h"

int chunk_job_blame(const struct chunk_job *job, int result, struct pebt_error *err)
{
	/* A request that cannot be met is no fault of one chunk. */
	if (result == -PEBT_EINVAL)
		error_add_context(err, "%s", job->file);
	else if (result < 0)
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

static bool wants_ips(const struct chunk_job *job)
{
	for (size_t i = 0; i < job->counts.event_count; i++)
		if (job->counts.events.items[i].wants_ips)
			return true;
	return job->is_summed;
}

/* Counting comes first, since it cannot use stacks whose cycles have been decoded. */
static int decode_batch(struct chunk_job *job, struct pebt_error *err)
{
	const struct decoding *wanted = &job->settings->decoding;
	struct batch *batch = &job->batch;
	int ret = wanted->counting ? batch_count(batch, wanted->counting, &job->counts, err) : 0;

	if (ret == 0 && wanted->sums_plain_samples &&
	    !(wanted->needs_samples && wanted->needs_samples(&batch->stored.recording)))
		ret = batch_is_plain(batch, err);
	job->is_summed = ret > 0;
	ret = ret < 0 ? ret : 0;
	job->has_records = wanted->records && !job->is_summed &&
			   (!wanted->needs_chains || batch_rows(batch, TABLE_FRAMES));
	if (ret == 0 && job->has_records)
		ret = records_decode(job->records, batch, wanted->records, err);
	if (ret == 0)
		ret = batch_decode(batch, wanted->parts, err);
	if (ret == 0 && wants_ips(job))
		ret = batch_count_ips(batch, wanted->counting && wanted->counting->always_walk,
				      &job->ips, err);
	return ret == 0 && wanted->checks_everything ? batch_check(batch, job->records, err) : ret;
}

static int decode_data(struct chunk_job *job)
{
	const struct scan_filter *filter = job->settings->filter;
	struct batch *batch = &job->batch;
	int ret = batch_open(batch, &job->columns, &job->error);

	if (ret == 0 && filter) {
		bool is_wanted =
			filter->wants_recording(filter->context, batch->summary.recording_id);

		job->is_unwanted = !is_wanted && !job->settings->needs_every_chunk;
		if (job->is_unwanted)
			return 0;
		ret = is_wanted && filter->may_keep(filter->context, &batch->summary,
						    &batch->stored.recording)
			      ? filter->narrow(filter->context, batch, job->trace, &job->error)
			      : batch_keep_nothing(batch, &job->error);
	}
	if (ret == 0 && job->settings->decoding.left_out_events)
		ret = batch_leave_out_events(batch, job->settings->decoding.left_out_events,
					     &job->error);
	return ret < 0 ? ret : decode_batch(job, &job->error);
}

static void decode(struct job *base)
{
	struct chunk_job *job = (struct chunk_job *)base;
	uint32_t type = job->chunk.header.type;
	int ret;

	if (job->result < 0 || job->is_unwanted ||
	    (type != CHUNK_DATA && (type != CHUNK_OBJECT || job->settings->skips_contents)))
		return;
	contents_free(&job->object.contents);
	job->object = (struct object_chunk){ 0 };
	ret = open_columns(job, &job->error);
	if (ret == 0)
		ret = type == CHUNK_DATA ? decode_data(job)
					 : object_decode(&job->columns, &job->object, &job->error);
	job->result = chunk_job_blame(job, ret, &job->error);
}

struct chunk_job *chunk_job_create(const struct scan_settings *settings)
{
	struct chunk_job *job = calloc(1, sizeof(*job));

	if (!job || (settings->decoding.records && !(job->records = records_create()))) {
		free(job);
		return NULL;
	}
	job->job.run = decode;
	job->settings = settings;
	return job;
}

int chunk_job_read_column(struct chunk_job *job, const char *name, struct cursor *bytes,
			  struct pebt_error *err)
{
	int ret = open_columns(job, err);

	if (ret < 0)
		return ret;
	column_reader_expect(&job->columns, name);
	if (job->chunk.header.type == CHUNK_INDEX)
		column_reader_expect(&job->columns, PREVIOUS_INDEX_COLUMN);
	if (job->chunk.header.type == CHUNK_RECORDING)
		column_reader_expect(&job->columns, COUNTS_COLUMN);
	ret = column_reader_check_known(&job->columns, err);
	return ret < 0 ? ret : column_read_bytes(&job->columns, name, NULL, bytes, err);
}

void chunk_job_destroy(struct chunk_job *job)
{
	if (!job)
		return;
	records_destroy(job->records);
	batch_counts_free(&job->counts);
	ip_sums_free(&job->ips);
	batch_free(&job->batch);
	contents_free(&job->object.contents);
	column_reader_free(&job->columns);
	buffer_free(&job->chunk.payload);
	free(job);
}
