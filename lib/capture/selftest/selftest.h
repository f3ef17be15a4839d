/* SPDX-License-Identifier: MIT */
/* Records known loops through each source, to tell whether this machine gives what it should. */
#ifndef CAPTURE_SELFTEST_SELFTEST_H
#define CAPTURE_SELFTEST_SELFTEST_H

#include "capture/selftest/check.h"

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
