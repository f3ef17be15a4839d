/* SPDX-License-Identifier: MIT */
/* What `bench` sets, so that two runs of one program count alike, and what it knows of a suite. */
#ifndef CAPTURE_REQUEST_BENCHMARKING_H
#define CAPTURE_REQUEST_BENCHMARKING_H

#include <pebt/error.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/array.h"

/* Each such program gets these options, whoever starts it. CodSpeed's plugins need the last two. */
#define OPTIONS_FOR_NODE                                                                           \
	"--predictable --predictable-gc-schedule --hash-seed=1 --random-seed=1 "                   \
	"--allow-natives-syntax --expose-gc"
#define OPTIONS_FOR_GO_TEST "-test.benchtime=100x"

/* Google Benchmark wants a unit from 1.8 on, and before that takes none. The first is set. */
#define GOOGLE_MIN_TIME "00"
#define GOOGLE_MIN_TIME_WITH_UNIT "0s"

/* One of ctest's. */
struct listed_test {
	const char *name;
	const char *command;             /* its program, and then each argument in double quotes */
	const char *directory;           /* may be NULL */
	ARRAY(const char *) environment; /* each is KEY=VALUE */
	atomic_uint starts;
};

struct benchmarking {
	ARRAY(const char *) settings; /* each is KEY=VALUE */
	bool runs_ctest;
	ARRAY(struct listed_test) tests;
	struct arena arena;
};

/*
 * Sets the variables that the user has not, in this process's own environment, and lists the tests
 * if the command is ctest. Free it also on failure.
 */
int benchmarking_prepare(struct benchmarking *benchmarking, char *const *argv,
			 struct pebt_error *err);

void benchmarking_free(struct benchmarking *benchmarking);

#endif
