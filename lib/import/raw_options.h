/* SPDX-License-Identifier: MIT */
/* The options with which a user describes a raw buffer. */
#ifndef IMPORT_RAW_OPTIONS_H
#define IMPORT_RAW_OPTIONS_H

#include "decode/pebs_memory.h"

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

#endif
