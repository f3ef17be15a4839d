/* SPDX-License-Identifier: MIT */
/* Lets several threads write runs of one trace's records, which are then put in order. */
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

struct sightings {
	struct location_watcher watcher;
	location_list addresses, calls;
	ARRAY(struct sighted_branch) branches;
	ARRAY(struct sighted_access) accesses;
	bool failed;
};

static void see_address(void *context, struct location location)
{
	struct sightings *sightings = context;

	sightings->failed |= !array_append(&sightings->addresses, location);
}

static void see_call(void *context, struct location location)
{
	struct sightings *sightings = context;

	sightings->failed |= !array_append(&sightings->calls, location);
}

static void see_branch(void *context, struct location from, struct location to)
{
	struct sightings *sightings = context;

	sightings->failed |= !array_append(&sightings->branches,
					   ((struct sighted_branch){ .from = from, .to = to }));
}

static void see_access(void *context, const struct pebt_sample *sample)
{
	struct sightings *sightings = context;
	struct sighted_access access = { .ip = sample->ip,
					 .data_address = sample->data_address,
					 .recording = sample->recording,
					 .pid = sample->pid };

	if (sample->ip_mapping)
		access.ip_mapping = *sample->ip_mapping;
	sightings->failed |= !array_append(&sightings->accesses, access);
}

static void show(struct sightings *sightings, const struct location_watcher *watcher)
{
	array_each (access, &sightings->accesses)
		watcher->see_access(
			watcher->context,
			&(struct pebt_sample){ .recording = access->recording,
					       .pid = access->pid,
					       .ip = access->ip,
					       .ip_mapping = access->ip_mapping.object
								     ? &access->ip_mapping
								     : NULL,
					       .data_address = access->data_address });
	array_each (branch, &sightings->branches)
		watcher->see_branch(watcher->context, branch->from, branch->to);
	array_each (address, &sightings->addresses)
		watcher->see_address(watcher->context, *address);
	array_each (call, &sightings->calls)
		watcher->see_call(watcher->context, *call);
	sightings->accesses.count = sightings->branches.count = sightings->addresses.count =
		sightings->calls.count = 0;
}

void sightings_destroy(struct sightings *sightings)
{
	if (!sightings)
		return;
	array_free(&sightings->addresses);
	array_free(&sightings->calls);
	array_free(&sightings->branches);
	array_free(&sightings->accesses);
	free(sightings);
}

static int create_fork(const struct pebt_writer *whole, struct pebt_writer **result,
		       struct pebt_error *err)
{
	struct pebt_writer *fork = *result = calloc(1, sizeof(*fork));

	if (!fork || !(fork->sightings = calloc(1, sizeof(*fork->sightings))))
		return error_no_memory(err);
	fork->sightings->watcher = (struct location_watcher){ .see_address = see_address,
							      .see_call = see_call,
							      .see_branch = see_branch,
							      .see_access = see_access,
							      .context = fork->sightings };
	fork->watcher = whole->watcher ? &fork->sightings->watcher : NULL;
	fork->chunks.holds_chunks = true;
	fork->level = whole->level;
	fork->keeping = whole->keeping;
	return batch_pipeline_open(&fork->pipeline, &fork->chunks, 1, err);
}

static bool copy_recordings(struct pebt_writer *fork, const struct pebt_writer *whole)
{
	bool ok = array_extend(&fork->recordings, whole->recordings.count);

	for (size_t i = 0; ok && i < whole->recordings.count; i++) {
		const struct recording_state *state = &whole->recordings.items[i];
		struct buffer encoded = fork->recordings.items[i].encoded;

		buffer_clear(&encoded);
		buffer_put(&encoded, state->encoded.data, state->encoded.size);
		fork->recordings.items[i] = *state;
		fork->recordings.items[i].encoded = encoded;
		fork->recordings.items[i].written = true;
		ok = !encoded.failed;
	}
	return ok;
}

int writer_fork(const struct pebt_writer *whole, struct pebt_writer **fork, struct pebt_error *err)
{
	int ret = *fork ? 0 : create_fork(whole, fork, err);

	if (ret != 0)
		return ret;
	/* Their texts stay in the arena of the whole, which moves nothing. */
	(*fork)->objects.objects.count = 0;
	return copy_recordings(*fork, whole) &&
			       array_append_all(&(*fork)->objects.objects, &whole->objects.objects)
		       ? 0
		       : error_no_memory(err);
}

int writer_join(struct pebt_writer *whole, struct pebt_writer *fork, struct pebt_error *err)
{
	int ret = fork->sightings->failed ? error_no_memory(err) : writer_flush(whole, err);

	array_each (chunk, &fork->chunks.held)
		if (ret == 0 && chunk_writer_put_held(&whole->chunks, chunk, &whole->failure) < 0)
			ret = error_copy(err, &whole->failure);
	chunk_writer_drop_held(&fork->chunks);
	if (whole->watcher)
		show(fork->sightings, whole->watcher);
	whole->has_data |= fork->has_data;
	whole->samples += fork->samples;
	amount_add(&whole->amount, fork->amount);
	fork->samples = 0;
	fork->amount = (struct amount){ 0 };
	return ret;
}
