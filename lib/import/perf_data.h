/* SPDX-License-Identifier: MIT */
/* Imports perf.data: a file, a pipe, or the directory that `perf record --threads` makes. */
#ifndef IMPORT_PERF_DATA_H
#define IMPORT_PERF_DATA_H

#include "base/input.h"
#include "import/ingest.h"

/*
 * If part of the input is damaged or missing, the rest is imported, a note says so, and the
 * recording is marked PEBT_RECORDING_PARTIAL.
 */
int perf_data_import(struct input *input, struct ingest *ingest, struct pebt_error *err);

#endif
