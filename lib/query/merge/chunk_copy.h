/* SPDX-License-Identifier: MIT */
/* Passes a chunk into a new trace as it is, which is many times as quick as encoding its records.
 */
#ifndef QUERY_MERGE_CHUNK_COPY_H
#define QUERY_MERGE_CHUNK_COPY_H

#include "format/read/chunk_job.h"
#include "format/write/writer.h"

/* The job's records, which may be brief, must be at their first. */
int chunk_copy(const struct chunk_job *job, struct pebt_writer *writer, struct pebt_error *err);

#endif
