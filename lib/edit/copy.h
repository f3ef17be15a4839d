/* SPDX-License-Identifier: MIT */
/* Copies the records of the inputs into a new trace, one input after another. */
#ifndef EDIT_COPY_H
#define EDIT_COPY_H

#include "import/inputs.h"
#include "object/embedder.h"

/*
 * Reads all of `inputs`, whose task it sets. What they carry of their objects goes to the embedder.
 * Neither that nor the writer is finished.
 */
int copy_inputs(struct inputs *inputs, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err);

#endif
