/* SPDX-License-Identifier: MIT */
/* What the recorder asks of the supervisor. */
#ifndef CAPTURE_STEP_SUPERVISOR_ORDERS_H
#define CAPTURE_STEP_SUPERVISOR_ORDERS_H

#include <sys/types.h>

#include "capture/request/benchmarking.h"
#include "capture/request/model_sizes.h"
#include "capture/step/runtime/layout.h"
#include "symbols/search/search.h"

/*
 * No string may point into the recorder's argv, since the supervisor overwrites its
 * copy of that.
 */
struct orders {
	pid_t pid;
	bool is_running;          /* rather than a command that waits to be released */
	struct settings settings; /* those that all processes have in common */
	struct model_sizes model; /* if the settings have `cache_sets` */
	bool keeps_callers, finds_benchmarks;
	const struct benchmarking *benchmarking; /* NULL unless it is for `bench` */
	const char *const *within;               /* patterns of functions */
	size_t within_count;
	struct search_path search; /* for symbols */
};

#endif
