/* SPDX-License-Identifier: MIT */
/* Runs of a trace's records that are encoded in memory, and written later or by another thread. */
#include "base/error.h"
#include "format/write/writer.h"
#include "format/write/writer_state.h"

struct sighted_branch {
	struct location from, to;
};

struct sighted_access {
	uint64_t ip, data_address;
	struct pebt_mapping ip_mapping; /* its object is 0 for none */
	uint32_t recording;
	int32_t pid;
};

struct held_run {
	held_chunks chunks;
	uint64_t samples;
	struct amount amount;
	location_list addresses, calls;
	ARRAY(struct sighted_branch) branches;
	ARRAY(struct sighted_access) accesses;
	bool failed;
};

static struct held_run *run_of(void *writer)
{
	return ((struct pebt_writer *)writer)->run;
}

static void see_address(void *writer, struct location location)
{
	struct held_run *run = run_of(writer);

	run->failed |= !array_append(&run->addresses, location);
}

static void see_call(void *writer, struct location location)
{
	struct held_run *run = run_of(writer);

	run->failed |= !array_append(&run->calls, location);
}

static void see_branch(void *writer, struct location from, struct location to)
{
	struct held_run *run = run_of(writer);

	run->failed |=
		!array_append(&run->branches, ((struct sighted_branch){ .from = from, .to = to }));
}

static void see_access(void *writer, const struct pebt_sample *sample)
{
	struct held_run *run = run_of(writer);
	struct sighted_access access = { .ip = sample->ip,
					 .data_address = sample->data_address,
					 .recording = sample->recording,
					 .pid = sample->pid };

	if (sample->ip_mapping)
		access.ip_mapping = *sample->ip_mapping;
	run->failed |= !array_append(&run->accesses, access);
}

static void show(const struct held_run *run, const struct location_watcher *watcher)
{
	array_each (access, &run->accesses)
		watcher->see_access(
			watcher->context,
			&(struct pebt_sample){ .recording = access->recording,
					       .pid = access->pid,
					       .ip = access->ip,
					       .ip_mapping = access->ip_mapping.object
								     ? &access->ip_mapping
								     : NULL,
					       .data_address = access->data_address });
	array_each (branch, &run->branches)
		watcher->see_branch(watcher->context, branch->from, branch->to);
	array_each (address, &run->addresses)
		watcher->see_address(watcher->context, *address);
	array_each (call, &run->calls)
		watcher->see_call(watcher->context, *call);
}

int writer_open_holding(const struct pebt_writer_options *options, struct pebt_writer **result,
			struct pebt_error *err)
{
	struct pebt_writer *writer = *result = calloc(1, sizeof(*writer));

	if (!writer || !(writer->run = calloc(1, sizeof(*writer->run))))
		return error_no_memory(err);
	writer->run_watcher = (struct location_watcher){ .see_address = see_address,
							 .see_call = see_call,
							 .see_branch = see_branch,
							 .see_access = see_access,
							 .context = writer };
	writer->chunks.holds_chunks = true;
	writer->level = options->level;
	return batch_pipeline_open(&writer->pipeline, &writer->chunks, 1, err);
}

void writer_defer_watching(struct pebt_writer *holding)
{
	holding->watcher = holding->watcher ? &holding->run_watcher : NULL;
}

int writer_cut(struct pebt_writer *holding, struct held_run **result, struct pebt_error *err)
{
	int ret = writer_flush(holding, err);
	struct held_run *run = holding->run, *next = calloc(1, sizeof(*next));

	*result = NULL;
	if (!next)
		return error_no_memory(err);
	holding->run = next;
	*result = run;
	run->chunks = holding->chunks.held;
	run->samples = holding->samples;
	run->amount = holding->amount;
	holding->chunks.held = (held_chunks){ 0 };
	holding->samples = 0;
	holding->amount = (struct amount){ 0 };
	return run->failed ? error_no_memory(err) : ret;
}

int writer_put_run(struct pebt_writer *writer, const struct held_run *run, struct pebt_error *err)
{
	int ret = writer_flush(writer, err);

	/* The writer has its own chunks of recordings and of objects. */
	array_each (chunk, &run->chunks) {
		if (ret < 0 || chunk->type != CHUNK_DATA)
			continue;
		writer->has_data = true;
		if (chunk_writer_put_held(&writer->chunks, chunk, &writer->failure) < 0)
			ret = error_copy(err, &writer->failure);
	}
	if (writer->watcher)
		show(run, writer->watcher);
	writer->samples += run->samples;
	amount_add(&writer->amount, run->amount);
	return ret;
}

size_t held_run_size(const struct held_run *run)
{
	size_t size = (run->addresses.capacity + run->calls.capacity) * sizeof(struct location) +
		      run->branches.capacity * sizeof(struct sighted_branch) +
		      run->accesses.capacity * sizeof(struct sighted_access);

	array_each (chunk, &run->chunks)
		size += chunk->payload.size + chunk->summary.size;
	return size;
}

void held_run_destroy(struct held_run *run)
{
	if (!run)
		return;
	held_chunks_free(&run->chunks);
	array_free(&run->addresses);
	array_free(&run->calls);
	array_free(&run->branches);
	array_free(&run->accesses);
	free(run);
}

static bool copy_tables(struct pebt_writer *writer, const struct pebt_writer *other,
			bool are_written)
{
	bool ok = array_extend(&writer->recordings, other->recordings.count);

	for (size_t i = 0; ok && i < other->recordings.count; i++) {
		const struct recording_state *state = &other->recordings.items[i];
		struct buffer encoded = writer->recordings.items[i].encoded;

		buffer_clear(&encoded);
		buffer_put(&encoded, state->encoded.data, state->encoded.size);
		writer->recordings.items[i] = *state;
		writer->recordings.items[i].encoded = encoded;
		writer->recordings.items[i].written = are_written;
		ok = !encoded.failed;
	}
	/* Their texts stay in the other's arena, which moves nothing. */
	writer->objects.objects.count = 0;
	return ok && array_append_all(&writer->objects.objects, &other->objects.objects);
}

bool writer_inherit(struct pebt_writer *empty, const struct pebt_writer *other)
{
	return copy_tables(empty, other, false);
}

int writer_fork(const struct pebt_writer *whole, struct pebt_writer **fork, struct pebt_error *err)
{
	int ret =
		*fork ? 0
		      : writer_open_holding(&(struct pebt_writer_options){ .level = whole->level },
					    fork, err);

	if (ret != 0)
		return ret;
	(*fork)->watcher = whole->watcher;
	(*fork)->keeping = whole->keeping;
	writer_defer_watching(*fork);
	return copy_tables(*fork, whole, true) ? 0 : error_no_memory(err);
}

int writer_join(struct pebt_writer *whole, struct pebt_writer *fork, struct pebt_error *err)
{
	struct held_run *run;
	int ret = writer_cut(fork, &run, err);

	if (ret == 0)
		ret = writer_put_run(whole, run, err);
	held_run_destroy(run);
	return ret;
}
