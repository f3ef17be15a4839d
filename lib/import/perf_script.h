/* SPDX-License-Identifier: MIT */
/* Imports the text of `perf script`, as people paste it. */
#ifndef IMPORT_PERF_SCRIPT_H
#define IMPORT_PERF_SCRIPT_H

#include "base/input.h"
#include "import/ingest.h"

/* Binary data has both NULs and other control bytes. */
bool looks_like_text(struct cursor start);

bool looks_like_perf_script(struct cursor start);

/*
 * A line that looks like a sample but cannot be parsed gives a note, and marks the recording as
 * partial.
 */
int perf_script_import(struct input *input, struct ingest *ingest, struct pebt_error *err);

#endif
