/* SPDX-License-Identifier: MIT */
/* Turns gathered records into a data chunk's payload. It runs on a worker. Zeroed, it is ready. */
#ifndef FORMAT_WRITE_BATCH_ENCODER_H
#define FORMAT_WRITE_BATCH_ENCODER_H

#include "format/columns/column_writer.h"
#include "format/columns/summary.h"
#include "format/write/batch_builder.h"

struct batch_encoder {
	/* Set these for each batch. */
	uint8_t recording_id[PEBT_RECORDING_ID_SIZE];
	struct buffer recording;
	bool has_counts;
	int level;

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

#endif
