/* SPDX-License-Identifier: MIT */
/* Encodes full batches on other threads while the next is filled, and writes them in order. */
#ifndef FORMAT_WRITE_BATCH_PIPELINE_H
#define FORMAT_WRITE_BATCH_PIPELINE_H

#include "base/workers.h"
#include "format/columns/column_writer.h"
#include "format/columns/summary.h"
#include "format/write/batch_builder.h"
#include "format/write/chunk_writer.h"

/* Zeroed, it is ready. */
struct batch_encoder {
	/* Set these for each batch. */
	uint8_t recording_id[PEBT_RECORDING_ID_SIZE];
	struct buffer recording;
	bool has_counts;
	int level;
	enum stack_keeping keeping;

	/* The results. */
	struct column_writer columns;
	struct buffer encoded_summary;

	struct graph_encoder graph;
	struct summary summary;

	struct buffer scratch;
};

/* Uses up the batch, which must be cleared before it is filled again. */
int batch_encode(struct batch_encoder *encoder, struct batch_builder *batch,
		 struct pebt_error *err);

void batch_encoder_free(struct batch_encoder *encoder);

struct batch_job {
	struct job job;
	struct batch_builder builder;
	struct batch_encoder encoder;
	int result;
	struct pebt_error error;
	struct batch_job *next_spare;
};

struct batch_pipeline {
	struct chunk_writer *out;
	struct workers *workers;
	unsigned helpers;
	struct batch_job *filling;
	struct batch_job *spare;
};

/* Close the pipeline even if this fails. */
int batch_pipeline_open(struct batch_pipeline *pipeline, struct chunk_writer *out, unsigned threads,
			struct pebt_error *err);

/* Hands over `filling`, whose encoder must be set up, and puts an empty job in its place. */
int batch_pipeline_submit(struct batch_pipeline *pipeline, struct pebt_error *err);

/* Waits until all that was submitted is written. */
int batch_pipeline_drain(struct batch_pipeline *pipeline, struct pebt_error *err);

/* Gives back the memory that is kept for later batches. `filling` must be empty. */
void batch_pipeline_shrink(struct batch_pipeline *pipeline);

void batch_pipeline_close(struct batch_pipeline *pipeline);

#endif
