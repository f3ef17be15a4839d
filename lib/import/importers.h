/* SPDX-License-Identifier: MIT */
/* An importer for each kind of file that other tools write. import.h chooses among them. */
#ifndef IMPORT_IMPORTERS_H
#define IMPORT_IMPORTERS_H

#include "base/input.h"
#include "decode/pebs.h"
#include "import/ingest.h"

enum import_kind {
	FROM_AUTO,
	FROM_PERF,
	FROM_PERF_SCRIPT,
	FROM_PEBS,
	FROM_PERFMON2,
	FROM_LBR,
	FROM_BTS,
	FROM_BTS32,
	FROM_LIBKPERF,
	FROM_KLEEN,
};

/* What cannot be told from the buffer itself. */
struct raw_options {
	enum import_kind kind;
	unsigned pebs_format; /* see decode/pebs.h */
	unsigned lbr_format;  /* see decode/lbr.h */
	unsigned lbr_depth;
	enum core_kind core;
	uint64_t counters;      /* a mask of those that had PEBS turned on; 0 if unknown */
	uint64_t loads, stores; /* masks of the counters that counted loads and stores */
	uint64_t period;        /* 0 if unknown */
};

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

/*
 * If part of the input is damaged or missing, the rest is imported, a note says so, and the
 * recording is marked PEBT_RECORDING_PARTIAL.
 */
int perf_data_import(struct input *input, struct ingest *ingest, struct pebt_error *err);

/* Binary data has both NULs and other control bytes. */
bool looks_like_text(struct cursor start);

bool looks_like_perf_script(struct cursor start);

/*
 * A line that looks like a sample but cannot be parsed gives a note, and marks the recording as
 * partial.
 */
int perf_script_import(struct input *input, struct ingest *ingest, struct pebt_error *err);

/* Makes samples of PEBS records. Each counter is an event of its own. */

enum {
	NO_COUNTER = 64,
	SEVERAL_COUNTERS,
};

/* Set `options`, `format` and `ingest`, and zero the rest. */
struct pebs_importer {
	const struct raw_options *options;
	unsigned format;
	struct ingest *ingest;

	uint32_t events[SEVERAL_COUNTERS + 1]; /* by counter: its event's number plus 1 */
	bool has_undecoded_memory;
};

/* Ingests a decoded record, once for each counter that it belongs to. */
int pebs_importer_add(struct pebs_importer *importer, struct sample_draft *draft,
		      const struct pebs_details *details, struct pebt_error *err);

/* Such as "3" or "p4-32", as the option spells it. */
const char *pebs_format_name(unsigned format);

/* If the first records do not fit `format` but do fit another, gives that one. Else `format`. */
unsigned pebs_better_format(struct cursor start, unsigned format, struct sample_draft *scratch);

#endif
