/* SPDX-License-Identifier: MIT */
/*
 * Imports buffers that the hardware or a small driver wrote. They have no mappings, and mostly no
 * times.
 */
#ifndef IMPORT_RAW_H
#define IMPORT_RAW_H

#include "base/input.h"
#include "decode/pebs_memory.h"
#include "import/ingest.h"
#include "import/raw_options.h"

struct raw_options raw_options_default(void);

/* Recognises the kinds of buffer that identify themselves. Returns FROM_AUTO for the others. */
enum import_kind raw_kind_of(struct cursor start);

/* Enough of a file for raw_kind_of(). */
enum {
	RAW_PEEK_SIZE = 1 << 14
};

/*
 * Where the records stop making sense, those before are kept, a note says so, and the recording is
 * marked PEBT_RECORDING_PARTIAL.
 */
int raw_import(struct input *input, const struct raw_options *options, struct ingest *ingest,
	       struct pebt_error *err);

#endif
