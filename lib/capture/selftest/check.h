/* SPDX-License-Identifier: MIT */
/* One check of the self-test: it records a known loop, and judges the trace. */
#ifndef CAPTURE_SELFTEST_CHECK_H
#define CAPTURE_SELFTEST_CHECK_H

#include "capture/recorder/source_choice.h"
#include "capture/selftest/judges.h"

struct check {
	const char *name;
	enum loop loop;
	const char *event; /* NULL for the source's own */
	uint64_t period;   /* for the source's own event; 0 for a rate */
	bool needs_branches, needs_data;
	unsigned least_precision;
	sample_judge *judge;
	const char *what_is_right; /* it follows "98 of 100" */
};

enum check_verdict {
	CHECK_PASSED,
	CHECK_UNAVAILABLE, /* the machine refused it before anything ran */
	CHECK_WRONG,       /* the machine took it, and gave something else */
};

struct check_result {
	enum check_verdict verdict;
	const char *detail;
};

struct check_setting {
	const struct pmus *pmus;
	enum source_choice source;
	const char *trace_path; /* the file is removed again */
	struct arena *arena;    /* for the detail */
};

/* It fails only if the self-test cannot go on. Call it as recorder_run(). */
int check_run(const struct check *check, const struct check_setting *setting,
	      struct check_result *result, struct pebt_error *err);

#endif
