/* SPDX-License-Identifier: MIT */
#include "format/write/batch_pipeline.h"

#include "base/error.h"

static void encode(struct job *base)
{
	struct batch_job *job = (struct batch_job *)base;

	job->result = batch_encode(&job->encoder, &job->builder, &job->error);
	tables_free_columns(&job->builder.tables, TABLE_NODES);
	tables_free_columns(&job->builder.tables, TABLE_ARCS);
	batch_builder_clear(&job->builder);
}

static void keep_spare(struct batch_pipeline *pipeline, struct batch_job *job)
{
	job->next_spare = pipeline->spare;
	pipeline->spare = job;
}

/*
 * Jobs are made only when no old one is free, so memory follows the threads that are really busy.
 */
static int start_filling(struct batch_pipeline *pipeline, struct pebt_error *err)
{
	struct batch_job *job = pipeline->spare ? pipeline->spare : calloc(1, sizeof(*job));

	if (!job)
		return error_no_memory(err);
	job->job.run = encode;
	pipeline->spare = job->next_spare;
	pipeline->filling = job;
	return 0;
}

int batch_pipeline_open(struct batch_pipeline *pipeline, struct chunk_writer *out, unsigned threads,
			struct pebt_error *err)
{
	/* One thread fewer, since the caller's thread is busy filling batches. */
	*pipeline = (struct batch_pipeline){ .out = out, .helpers = thread_count(threads) - 1 };
	pipeline->workers = workers_create(pipeline->helpers);
	return pipeline->workers ? start_filling(pipeline, err) : error_no_memory(err);
}

/* Writes the jobs that are done, and waits for more while over `limit` are pending. */
static int write_finished(struct batch_pipeline *pipeline, size_t limit, struct pebt_error *err)
{
	for (;;) {
		bool wait = workers_pending(pipeline->workers) > limit;
		struct batch_job *job =
			(struct batch_job *)workers_collect(pipeline->workers, wait);
		int ret;

		if (!job)
			return 0;
		keep_spare(pipeline, job);
		if (job->result < 0)
			return error_copy(err, &job->error);
		ret = chunk_writer_put(pipeline->out, CHUNK_DATA, &job->encoder.columns,
				       &job->encoder.encoded_summary, err);
		if (ret < 0)
			return ret;
	}
}

/* A graph encoder is large, and only needed during encoding, so it is passed from job to job. */
static void hand_on_encoder(struct batch_job *from, struct batch_job *to)
{
	struct graph_encoder idle;

	if (!from || to->encoder.graph.arc_numbers.capacity)
		return;
	idle = from->encoder.graph;
	from->encoder.graph = to->encoder.graph;
	to->encoder.graph = idle;
}

int batch_pipeline_submit(struct batch_pipeline *pipeline, struct pebt_error *err)
{
	int ret = write_finished(pipeline, pipeline->helpers - (pipeline->helpers > 0), err);

	if (ret < 0)
		return ret;
	hand_on_encoder(pipeline->spare, pipeline->filling);
	workers_submit(pipeline->workers, &pipeline->filling->job);
	pipeline->filling = NULL;
	ret = write_finished(pipeline, pipeline->helpers, err);
	return ret < 0 ? ret : start_filling(pipeline, err);
}

int batch_pipeline_drain(struct batch_pipeline *pipeline, struct pebt_error *err)
{
	return write_finished(pipeline, 0, err);
}

static void empty_job(struct batch_job *job)
{
	batch_builder_free(&job->builder);
	batch_encoder_free(&job->encoder);
	*job = (struct batch_job){ .job.run = encode };
}

void batch_pipeline_shrink(struct batch_pipeline *pipeline)
{
	if (pipeline->filling)
		empty_job(pipeline->filling);
	while (pipeline->spare) {
		struct batch_job *job = pipeline->spare;

		pipeline->spare = job->next_spare;
		empty_job(job);
		free(job);
	}
}

void batch_pipeline_close(struct batch_pipeline *pipeline)
{
	while (pipeline->workers && workers_pending(pipeline->workers))
		keep_spare(pipeline, (struct batch_job *)workers_collect(pipeline->workers, true));
	workers_destroy(pipeline->workers);
	batch_pipeline_shrink(pipeline);
	free(pipeline->filling);
}
