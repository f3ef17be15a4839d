/* SPDX-License-Identifier: MIT */
/*
 * The functions of known harnesses and runtimes. A thread that enters one with a hook stops, and
 * shows the supervisor its registers. Their own work is no part of any benchmark.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_HOOKS_H
#define CAPTURE_STEP_SUPERVISOR_HOOKS_H

#include "model/contents.h"

enum hook {
	HOOK_NONE,
	HOOK_GOOGLE_MIN_TIME,
	HOOK_GOOGLE_START,
	HOOK_GOOGLE_FINISH,
	HOOK_GOOGLE_PAUSE,
	HOOK_GOOGLE_RESUME,
	HOOK_GOOGLE_SKIP,
	HOOK_GOOGLE_REPORT,
	HOOK_GO_RUN,
	HOOK_GO_ITERATE,
	HOOK_GO_RESET,
	HOOK_GO_START,
	HOOK_GO_STOP,
	HOOK_GO_REPORT,
	HOOK_GO_MONITOR,
	HOOK_GO_SLEEP,
	HOOK_GO_RETAKE,
	HOOK_GO_PACE_SCAVENGER,
};

/* Calls `take` for each such function of a file. A harness that lacks one of its own gets none. */
void hooks_find(const struct contents *contents,
		void (*take)(void *context, uint64_t address, enum hook hook), void *context);

#endif
