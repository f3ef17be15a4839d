/* SPDX-License-Identifier: MIT */
/* What a user says of a raw buffer. */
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

#endif
