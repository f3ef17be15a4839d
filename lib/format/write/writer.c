/* SPDX-License-Identifier: MIT */
#include "format/write/writer.h"

#include "base/error.h"
#include "base/sized_struct.h"
#include "format/columns/object_codec.h"
#include "format/columns/recording_codec.h"
#include "format/write/batch_builder.h"
#include "format/write/batch_pipeline.h"
#include "format/write/writer_state.h"
#include "model/events.h"
#include "model/object_list.h"

/* Passes on a result whose error is in `writer->failure`. */
static int outcome(const struct pebt_writer *writer, int result, struct pebt_error *err)
{
	return result < 0 ? error_copy(err, &writer->failure) : result;
}

static int check_usable(const struct pebt_writer *writer, struct pebt_error *err)
{
	return outcome(writer, -(int)writer->failure.code, err);
}

static int fail_no_memory(struct pebt_writer *writer, struct pebt_error *err)
{
	return outcome(writer, error_no_memory(&writer->failure), err);
}

static int read_options(const struct pebt_writer_options *theirs, struct pebt_writer_options *ours,
			struct pebt_error *err)
{
	int ret = sized_struct_copy(ours, sizeof(*ours), theirs, "pebt_writer_options", err);

	return ret < 0 ? ret : column_level_check(ours->level, err);
}

int writer_adopt(struct output *output, const struct pebt_writer_options *their_options,
		 struct pebt_writer **result, struct pebt_error *err)
{
	struct pebt_writer_options options;
	struct pebt_writer *writer = calloc(1, sizeof(*writer));
	int ret = writer ? read_options(their_options, &options, err) : error_no_memory(err);

	*result = NULL;
	if (ret == 0)
		ret = chunk_writer_open(&writer->chunks, output, err);
	if (ret == 0)
		ret = batch_pipeline_open(&writer->pipeline, &writer->chunks, options.threads, err);
	if (ret != 0) {
		output_close(output);
		pebt_writer_close(writer);
		return ret;
	}
	writer->level = options.level;
	*result = writer;
	return 0;
}

int pebt_writer_open(const char *path, const struct pebt_writer_options *options,
		     struct pebt_writer **writer, struct pebt_error *err)
{
	struct output output;
	int ret = output_open(&output, path, err);

	*writer = NULL;
	return ret < 0 ? ret : writer_adopt(&output, options, writer, err);
}

/* Waiting for the batches first makes the order of chunks the same for any number of threads. */
static int write_columns(struct pebt_writer *writer, enum chunk_type type)
{
	int ret = batch_pipeline_drain(&writer->pipeline, &writer->failure);

	if (ret < 0)
		return ret;
	return chunk_writer_put(&writer->chunks, type, &writer->columns, NULL, &writer->failure);
}

static int write_recordings(struct pebt_writer *writer)
{
	int ret = 0;

	for (size_t i = 0; i < writer->recordings.count && ret == 0; i++) {
		struct recording_state *state = &writer->recordings.items[i];

		if (state->written)
			continue;
		state->written = true;
		column_writer_start(&writer->columns, writer->level);
		recording_write_columns(&writer->columns, &state->encoded, state->has_counts);
		ret = write_columns(writer, CHUNK_RECORDING);
	}
	return ret;
}

static int close_batch(struct pebt_writer *writer)
{
	struct batch_job *job = writer->pipeline.filling;
	const struct recording_state *state;
	int ret = write_recordings(writer);

	if (ret < 0 || batch_is_empty(&job->builder))
		return ret;
	state = &writer->recordings.items[writer->batch_recording];
	memcpy(job->encoder.recording_id, state->id, sizeof(state->id));
	job->encoder.has_counts = state->has_counts;
	buffer_clear(&job->encoder.recording);
	buffer_put(&job->encoder.recording, state->encoded.data, state->encoded.size);
	job->encoder.level = writer->level;
	job->encoder.keeping = state->needs_walks ? KEEP_WHOLE_STACKS : writer->keeping;
	if (!batch_finish(&job->builder, writer->objects.objects.items))
		return error_no_memory(&writer->failure);
	if (writer->watcher)
		batch_show_locations(&job->builder, writer->watcher);
	writer->has_data = true;
	return batch_pipeline_submit(&writer->pipeline, &writer->failure);
}

/* Gives the batch that a record of this recording goes into, or NULL on failure. */
static struct batch_builder *batch_for(struct pebt_writer *writer, uint32_t recording)
{
	if (writer->failure.code)
		return NULL;
	if ((recording != writer->batch_recording ||
	     batch_is_full(&writer->pipeline.filling->builder)) &&
	    close_batch(writer) < 0)
		return NULL;
	writer->batch_recording = recording;
	return &writer->pipeline.filling->builder;
}

int writer_put_recording(struct pebt_writer *writer, const struct pebt_recording *recording,
			 struct pebt_error *err)
{
	struct recording_state state = { 0 };
	uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];
	uint32_t number;
	int ret = check_usable(writer, err);

	if (ret != 0)
		return ret;
	memcpy(key, recording->id, sizeof(key));
	number = key_table_find(&writer->recording_ids, &key);
	if (number != KEY_NONE) {
		if (recording->event_count < writer->recordings.items[number].event_count)
			return error_set(err, PEBT_EINVAL,
					 "a recording's revision has fewer events");
		state.revision = writer->recordings.items[number].revision + 1;
	}
	memcpy(state.id, recording->id, sizeof(state.id));
	state.event_count = recording->event_count;
	state.has_counts = recording_has_counts(recording);
	for (uint32_t event = 0; event < min_u64(recording->event_count, 64); event++)
		state.cost_events |= (uint64_t)event_is_cost(recording->events[event]) << event;
	for (uint32_t event = 0; event < recording->event_count; event++)
		state.needs_walks |= event_is_cost(recording->events[event]) ||
				     recording->events[event]->branch_source == PEBT_BRANCHES_TRACE;
	ret = recording_encode(recording, state.revision, &state.encoded, err);
	if (ret == 0) {
		number = key_table_add(&writer->recording_ids, &key);
		if (number == KEY_NONE || !array_extend(&writer->recordings, number + 1))
			ret = -PEBT_ENOMEM;
	}
	if (ret < 0) {
		buffer_free(&state.encoded);
		return ret == -PEBT_ENOMEM ? fail_no_memory(writer, err) : ret;
	}
	buffer_free(&writer->recordings.items[number].encoded);
	writer->recordings.items[number] = state;
	return (int)number;
}

int pebt_writer_set_recording(struct pebt_writer *writer, const struct pebt_recording *theirs,
			      struct pebt_error *err)
{
	static const uint8_t unset[PEBT_RECORDING_ID_SIZE];
	struct pebt_recording recording;
	int ret = sized_struct_copy(&recording, sizeof(recording), theirs, "pebt_recording", err);

	if (ret != 0)
		return ret;
	/* Recordings without an id would all be taken for parts of one recording. */
	if (memcmp(recording.id, unset, sizeof(unset)) == 0)
		return error_set(err, PEBT_EINVAL, "a recording's id was not set");
	recording.size = sizeof(recording);
	return writer_put_recording(writer, &recording, err);
}

int writer_add_variant(struct pebt_writer *writer, const struct pebt_object *object,
		       uint64_t variant, struct pebt_error *err)
{
	uint32_t number;
	int ret = check_usable(writer, err);

	if (ret == 0)
		ret = check_object(object, err);
	if (ret != 0)
		return ret;
	number = object_list_add(&writer->objects, object, variant);
	return number ? (int)number : fail_no_memory(writer, err);
}

int pebt_writer_add_object(struct pebt_writer *writer, const struct pebt_object *theirs,
			   struct pebt_error *err)
{
	struct pebt_object object;
	int ret = sized_struct_copy(&object, sizeof(object), theirs, "pebt_object", err);

	return ret != 0 ? ret : writer_add_variant(writer, &object, 0, err);
}

static int find_known_ids(const struct pebt_writer *writer, uint32_t recording,
			  struct known_ids *known, struct pebt_error *err)
{
	if (recording >= writer->recordings.count)
		return error_set(err, PEBT_EINVAL, "a record names recording %u, which was not set",
				 recording);
	*known = (struct known_ids){ .events = writer->recordings.items[recording].event_count,
				     .objects = writer_object_count(writer) };
	return 0;
}

static struct amount amount_of(const struct recording_state *state,
			       const struct pebt_sample *sample)
{
	if ((sample->event < 64 && state->cost_events >> sample->event & 1) ||
	    sample_is_context(sample))
		return (struct amount){ 0 };
	if (!state->has_counts || !(sample->has & PEBT_HAS_REPEAT))
		return (struct amount){ .samples = 1 };
	return (struct amount){ .instructions = sample->has & PEBT_HAS_IP ? sample->repeat : 0 };
}

int writer_put_sample(struct pebt_writer *writer, const struct pebt_sample *sample,
		      struct pebt_error *err)
{
	struct batch_builder *batch = batch_for(writer, sample->recording);

	if (!batch)
		return check_usable(writer, err);
	writer->samples++;
	amount_add(&writer->amount,
		   amount_of(&writer->recordings.items[sample->recording], sample));
	if (writer->watcher && sample->has & PEBT_HAS_DATA_ADDRESS)
		writer->watcher->see_access(writer->watcher->context, sample);
	return batch_add_sample(batch, sample) ? 0 : fail_no_memory(writer, err);
}

int writer_put_counts(struct pebt_writer *writer, const struct pebt_sample *last,
		      const struct counted_address *counts, size_t count, struct pebt_error *err)
{
	struct pebt_sample sum = *last;

	sum.repeat = 0;
	for (size_t i = 0; i < count; i++)
		sum.repeat = saturating_add(sum.repeat, counts[i].count);
	writer->samples += count;
	amount_add(&writer->amount, amount_of(&writer->recordings.items[last->recording], &sum));
	return batch_add_counts(&writer->pipeline.filling->builder, last, counts, count)
		       ? 0
		       : fail_no_memory(writer, err);
}

/* Whether it tells of the recording, or of how the trace numbers and identifies its objects. */
static bool belongs_to_trace(const struct stored_column *column)
{
	const char *const names[] = { RECORDING_COLUMN, COUNTS_COLUMN, BUILD_IDS_COLUMN,
				      column_specs[COLUMN_OBJECT_ID].name };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (column->name == load_le((const uint8_t *)names[i], COLUMN_NAME_SIZE))
			return true;
	return false;
}

static void copy_columns(struct pebt_writer *writer, const struct copied_chunk *chunk)
{
	const struct recording_state *state = &writer->recordings.items[chunk->recording];
	const struct column_spec *spec = &column_specs[COLUMN_OBJECT_ID];
	struct column_writer *out = &writer->columns;
	struct buffer build_ids = { 0 };
	u64_array ids = { 0 };

	column_writer_start(out, writer->level);
	array_each (column, &chunk->columns->columns)
		if (column->known && !belongs_to_trace(column))
			column_write_stored(out, column);
	recording_write_columns(out, &state->encoded, state->has_counts);
	array_each (object, chunk->objects) {
		struct pebt_bytes id = writer_object(writer, *object)->build_id;

		out->failed |= !array_append(&ids, *object);
		buffer_put_sized(&build_ids, id.data, id.size);
	}
	column_write_bytes(out, BUILD_IDS_COLUMN, &build_ids, TEXTURE_TEXT);
	column_write_integers(out, spec->name, &ids, ids.count, spec->kind, (struct lanes){ 0 },
			      TEXTURE_NUMBERS);
	buffer_free(&build_ids);
	array_free(&ids);
}

int writer_put_chunk(struct pebt_writer *writer, const struct copied_chunk *chunk,
		     struct pebt_error *err)
{
	struct buffer summary = { 0 };
	int ret = writer_flush(writer, err);

	if (ret < 0)
		return ret;
	copy_columns(writer, chunk);
	buffer_put(&summary, chunk->encoded_summary.data, chunk->encoded_summary.size);
	writer->columns.failed |= summary.failed;
	writer->samples += chunk->samples;
	amount_add(&writer->amount, chunk->amount);
	writer->has_data = true;
	ret = column_writer_check(&writer->columns, &writer->failure);
	if (ret == 0)
		ret = chunk_writer_put(&writer->chunks, CHUNK_DATA, &writer->columns, &summary,
				       &writer->failure);
	buffer_free(&summary);
	return outcome(writer, ret, err);
}

const struct location_watcher *writer_watcher(const struct pebt_writer *writer)
{
	return writer->watcher;
}

int pebt_writer_add_sample(struct pebt_writer *writer, const struct pebt_sample *theirs,
			   struct pebt_error *err)
{
	struct pebt_sample sample;
	struct known_ids known;
	int ret = sized_struct_copy(&sample, sizeof(sample), theirs, "pebt_sample", err);

	if (!theirs)
		return error_set(err, PEBT_EINVAL, "a sample is missing");
	if (ret == 0)
		ret = find_known_ids(writer, sample.recording, &known, err);
	if (ret == 0)
		ret = check_sample(&sample, known, err);
	return ret != 0 ? ret : writer_put_sample(writer, &sample, err);
}

int pebt_writer_add_sideband(struct pebt_writer *writer, const struct pebt_sideband *theirs,
			     struct pebt_error *err)
{
	struct pebt_sideband sideband;
	struct batch_builder *batch;
	struct known_ids known;
	int ret = sized_struct_copy(&sideband, sizeof(sideband), theirs, "pebt_sideband", err);

	if (!theirs)
		return error_set(err, PEBT_EINVAL, "a side-band record is missing");
	if (ret == 0)
		ret = find_known_ids(writer, sideband.recording, &known, err);
	if (ret == 0)
		ret = check_sideband(&sideband, known, err);
	if (ret != 0)
		return ret;
	batch = batch_for(writer, sideband.recording);
	if (!batch)
		return check_usable(writer, err);
	return batch_add_sideband(batch, &sideband) ? 0 : fail_no_memory(writer, err);
}

int writer_put_record(struct pebt_writer *writer, const struct pebt_record *record,
		      struct pebt_error *err)
{
	return record->sample ? writer_put_sample(writer, record->sample, err)
			      : pebt_writer_add_sideband(writer, record->sideband, err);
}

int writer_add_contents(struct pebt_writer *writer, uint32_t object,
			const struct contents *contents, struct pebt_error *err)
{
	if (writer->failure.code)
		return check_usable(writer, err);
	column_writer_start(&writer->columns, writer->level);
	object_encode(&writer->columns, object, writer_object(writer, object), contents);
	return outcome(writer, write_columns(writer, CHUNK_OBJECT), err);
}

int writer_set_build_id(struct pebt_writer *writer, uint32_t object, struct pebt_bytes build_id,
			struct pebt_error *err)
{
	const struct contents nothing = { 0 };

	build_id.data = arena_copy(&writer->objects.arena, build_id.data, build_id.size);
	if (!build_id.data)
		return fail_no_memory(writer, err);
	writer->objects.objects.items[object - 1].build_id = build_id;
	return writer->has_data ? writer_add_contents(writer, object, &nothing, err) : 0;
}

int writer_flush(struct pebt_writer *writer, struct pebt_error *err)
{
	if (!writer->failure.code && close_batch(writer) == 0)
		batch_pipeline_drain(&writer->pipeline, &writer->failure);
	return check_usable(writer, err);
}

int writer_end_records(struct pebt_writer *writer, struct pebt_error *err)
{
	if (!writer->failure.code && close_batch(writer) == 0)
		batch_pipeline_shrink(&writer->pipeline);
	return check_usable(writer, err);
}

int pebt_writer_finish(struct pebt_writer *writer, struct pebt_error *err)
{
	int ret = writer_flush(writer, err);

	if (ret == 0)
		ret = outcome(
			writer,
			chunk_writer_finish(&writer->chunks, writer->samples, &writer->failure),
			err);
	if (ret == 0)
		error_format(&writer->failure, PEBT_EINVAL, "the trace is already finished");
	return ret;
}

void writer_keep(struct pebt_writer *writer, enum stack_keeping keeping)
{
	writer->keeping = keeping;
}

enum stack_keeping writer_keeping(const struct pebt_writer *writer)
{
	return writer->keeping;
}

unsigned writer_threads(const struct pebt_writer *writer)
{
	return writer->pipeline.helpers + 1;
}

void writer_watch(struct pebt_writer *writer, const struct location_watcher *watcher)
{
	writer->watcher = watcher;
}

uint32_t writer_object_count(const struct pebt_writer *writer)
{
	return (uint32_t)writer->objects.objects.count;
}

const struct pebt_object *writer_object(const struct pebt_writer *writer, uint32_t object)
{
	return &writer->objects.objects.items[object - 1];
}

struct output *writer_output(struct pebt_writer *writer)
{
	return &writer->chunks.output;
}

struct amount writer_amount(const struct pebt_writer *writer)
{
	return writer->amount;
}

uint64_t writer_bytes_written(const struct pebt_writer *writer)
{
	return writer->chunks.output.offset;
}

void pebt_writer_close(struct pebt_writer *writer)
{
	if (!writer)
		return;
	batch_pipeline_close(&writer->pipeline);
	chunk_writer_close(&writer->chunks);
	column_writer_free(&writer->columns);
	for (size_t i = 0; i < writer->recordings.count; i++)
		buffer_free(&writer->recordings.items[i].encoded);
	array_free(&writer->recordings);
	key_table_free(&writer->recording_ids);
	object_list_free(&writer->objects);
	held_run_destroy(writer->run);
	free(writer);
}
