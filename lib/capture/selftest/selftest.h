/* SPDX-License-Identifier: MIT */
/* Records known loops through each source, to tell whether this machine gives what it should. */
#ifndef CAPTURE_SELFTEST_SELFTEST_H
#define CAPTURE_SELFTEST_SELFTEST_H

#include "capture/recorder/source_choice.h"
#include "capture/selftest/loops.h"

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

struct selftest_row {
	const char *source;
	const char *core_type; /* NULL unless the check ran on one type of a hybrid CPU */
	const char *check;
	struct check_result result;
};

/* A zeroed self-test has not run. */
struct selftest {
	struct pmus pmus;
	struct description machine;
	bool is_virtual;
	ARRAY(struct selftest_row) rows;
	struct arena arena;
};

/* Call it as recorder_run(). */
int selftest_run(struct selftest *test, struct pebt_error *err);

size_t selftest_count(const struct selftest *test, enum check_verdict verdict);

void selftest_free(struct selftest *test);

#endif
