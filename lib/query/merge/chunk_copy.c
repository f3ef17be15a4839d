/* SPDX-License-Identifier: MIT */
/*
 * Passes a chunk into a new trace as it is, which is many times as quick as encoding its records.
 */
#include "query/merge/part_reader.h"

#include "model/mappings.h"

static void show_sample(const struct pebt_sample *sample, const struct location_watcher *watcher)
{
	bool is_return_address = false;

	if (sample->has & PEBT_HAS_IP)
		watcher->see_address(watcher->context, location_of(sample->ip, sample->ip_mapping));
	if (sample->has & PEBT_HAS_DATA_ADDRESS)
		watcher->see_access(watcher->context, sample);
	for (size_t i = 0; i < sample->frame_count; i++) {
		struct pebt_frame frame = sample->frames[i];

		(is_return_address ? watcher->see_call : watcher->see_address)(
			watcher->context,
			location_of(frame.address - is_return_address, frame.mapping));
		is_return_address = frame.mapping || frame.address < FIRST_CONTEXT_MARKER;
	}
}

int chunk_copy(const struct chunk_job *job, struct pebt_writer *writer, struct pebt_error *err)
{
	const struct location_watcher *watcher = writer_watcher(writer);
	const struct batch *batch = &job->batch;
	struct pebt_record record;

	for (size_t i = 0; watcher && i < batch_branch_count(batch); i++)
		watcher->see_branch(watcher->context,
				    batch_locate(batch, batch_branch(batch, i).from),
				    batch_locate(batch, batch_branch(batch, i).to));
	while (watcher && records_next(job->records, &record))
		if (record.sample)
			show_sample(record.sample, watcher);
	return writer_put_chunk(writer,
				&(struct copied_chunk){ .columns = &job->columns,
							.encoded_summary = batch->encoded_summary,
							.samples = batch->summary.samples,
							.amount = batch_amount(batch, false),
							.recording = batch->recording,
							.objects = &batch->object_numbers },
				err);
}
