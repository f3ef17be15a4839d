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

/* In the order of the option's words. */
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

/* What the bytes do not tell. */
struct raw_options {
	enum import_kind kind;
	unsigned pebs_format; /* see decode/pebs.h */
	unsigned lbr_format;  /* see decode/lbr.h */
	unsigned lbr_depth;
	enum core_kind core;
	uint64_t counters;      /* that had PEBS turned on; 0 if unknown */
	uint64_t loads, stores; /* the counters that counted those */
	uint64_t period;        /* 0 if unknown */
};

struct raw_options raw_options_default(void);

/* For the kinds whose first record says what it is. Else FROM_AUTO. */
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
