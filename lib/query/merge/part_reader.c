/* SPDX-License-Identifier: MIT */
#include "query/merge/part_reader.h"

#include "base/error.h"
#include "format/read/records.h"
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

/*
 * Passes a chunk into a new trace as it is, which is many times as quick as encoding its records.
 * The job's records, which may be brief, must be at their first.
 */
static int chunk_copy(const struct chunk_job *job, struct pebt_writer *writer,
		      struct pebt_error *err)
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

static int read_chunk(const struct part_reader *reader, struct chunk_job *job)
{
	const struct part_sources *sources = reader->sources;
	uint32_t input_number = reader->part->input;
	struct input input;
	int ret = input_number == OWN_TRACE
			  ? input_open_part(&input, sources->spool.fd, 0, sources->spool_size,
					    "a scratch file", &job->error)
			  : inputs_open_one(sources->inputs, input_number, &input, &job->error);

	job->file =
		input_number == OWN_TRACE ? "a scratch file" : sources->inputs->paths[input_number];
	job->trace = input_number;
	if (ret == 0)
		ret = chunk_read_at(&input, reader->part->chunks.items[reader->submitted].offset,
				    &job->chunk, &job->error);
	input_close(&input);
	return ret;
}

/* Starts decoding the next chunk. `job` is a finished job to reuse, or NULL. */
static bool submit_next(struct part_reader *reader, struct chunk_job *job)
{
	if (reader->submitted == reader->part->chunks.count) {
		chunk_job_destroy(job);
		return true;
	}
	if (!job && !(job = chunk_job_create(&reader->settings)))
		return false;
	job->result = read_chunk(reader, job);
	reader->submitted++;
	workers_submit(reader->workers, &job->job);
	return true;
}

/*
 * Gives a batch's objects their catalog numbers. The first pass has met them all, unless the file
 * has changed since.
 */
static int number_objects(const struct part_reader *reader, struct chunk_job *job,
			  struct pebt_error *err)
{
	const struct catalog *catalog = &reader->sources->inputs->catalog;
	const struct pebt_recording *recording =
		catalog_recording(catalog, reader->part->recording);
	struct batch *batch = &job->batch;
	bool is_known = job->chunk.header.type == CHUNK_DATA && !job->is_unwanted &&
			batch->stored.recording.event_count <= recording->event_count;

	batch->recording = reader->part->recording;
	if (!array_resize(&batch->object_numbers, batch->objects.count))
		return error_no_memory(err);
	for (size_t row = 0; is_known && row < batch->objects.count; row++) {
		uint32_t number =
			catalog_find_object(catalog, job->trace, batch_object_id(batch, row));

		is_known = number;
		batch->object_numbers.items[row] = reader->sources->objects->items[number];
	}
	return is_known ? 0
			: error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				    job->file);
}

/* Moves to the next undamaged chunk. Returns 1 if data was lost before that chunk. */
static int next_chunk(struct part_reader *reader, struct pebt_error *err)
{
	struct inputs *inputs = reader->sources->inputs;
	bool follows_damage = false;

	for (;;) {
		struct chunk_job *job = reader->current;
		int ret;

		reader->current = NULL;
		if (!submit_next(reader, job))
			return error_no_memory(err);
		job = reader->current = (struct chunk_job *)workers_collect(reader->workers, true);
		if (!job)
			return 0;
		follows_damage |= reader->part->chunks.items[reader->collected++].follows_damage;
		if (!error_is_damage(job->result)) {
			ret = job->result < 0 ? error_copy(err, &job->error)
					      : number_objects(reader, job, err);
			if (ret == 0)
				records_begin(job->records, &job->batch);
			return ret < 0 ? ret : follows_damage;
		}
		note(inputs->notes, "%s", job->error.text);
		inputs->damaged = inputs->tally.is_broken = follows_damage = true;
		inputs->tally.lost_bytes += job->chunk.payload.size;
		reader->sources->plan->is_damaged.items[reader->part->recording] = true;
	}
}

int part_reader_next(struct part_reader *reader, struct pebt_error *err)
{
	while (!reader->current || !records_next(reader->current->records, &reader->record)) {
		int ret = next_chunk(reader, err);

		reader->record = (struct pebt_record){ .sideband = ret > 0 ? &reader->loss : NULL };
		if (ret != 0 || !reader->current)
			return ret < 0 ? ret : 0;
	}
	if (reader->record.sample)
		reader->time = max_u64(reader->time, reader->record.sample->time);
	return 0;
}

static bool start(struct part_reader *reader, enum record_detail detail, unsigned threads)
{
	const struct part *part = reader->part;

	reader->settings = (struct scan_settings){
		.decoding.records = detail,
		.filter = part->input == OWN_TRACE ? NULL : reader->sources->inputs->settings.filter
	};
	reader->loss = (struct pebt_sideband){ .size = sizeof(reader->loss),
					       .recording = part->recording,
					       .type = PEBT_LOST };
	reader->workers = workers_create(threads);
	for (unsigned i = 0; reader->workers && i < threads; i++)
		if (!submit_next(reader, NULL))
			return false;
	return reader->workers;
}

int part_reader_open(struct part_reader *reader, unsigned threads, struct pebt_error *err)
{
	return start(reader, RECORDS_WHOLE, threads) ? part_reader_next(reader, err)
						     : error_no_memory(err);
}

int part_reader_copy(struct part_reader *reader, unsigned threads, struct pebt_writer *writer,
		     struct pebt_error *err)
{
	int ret = start(reader, RECORDS_BRIEF, threads) ? 0 : error_no_memory(err);

	while (ret == 0 && (ret = next_chunk(reader, err)) >= 0 && reader->current) {
		if (ret > 0)
			ret = writer_put_record(
				writer, &(struct pebt_record){ .sideband = &reader->loss }, err);
		if (ret == 0)
			ret = chunk_copy(reader->current, writer, err);
	}
	return ret < 0 ? ret : 0;
}

void part_reader_close(struct part_reader *reader)
{
	chunk_job_destroy(reader->current);
	while (reader->workers && workers_pending(reader->workers))
		chunk_job_destroy((struct chunk_job *)workers_collect(reader->workers, true));
	workers_destroy(reader->workers);
	*reader = (struct part_reader){ 0 };
}
