/* SPDX-License-Identifier: MIT */
/* Tells what kind of file an input is, and imports the kinds that other tools write. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "base/input.h"
#include "import/importers.h"

/* Opens a file, a directory of perf's, or "-", whatever it holds. */
int import_open_any(struct input *input, const char *path, struct pebt_error *err);

/* As import_open_any(), but fails unless the file's first bytes show a kind that pebt can read. */
int import_open(struct input *input, const char *path, bool *is_trace, struct pebt_error *err);

/* Imports an input that is not a trace, and notes what was left out. The writer is not finished. */
int import_run(struct input *input, struct raw_options options, struct ingest *ingest,
	       struct pebt_error *err);

#endif
