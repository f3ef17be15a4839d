/* SPDX-License-Identifier: MIT */
/*
 * Follows a stopped thread through its next taken branches.
 *
 * Stops are costly, so it decodes ahead through direct jumps and calls, and sets a hardware
 * breakpoint on the first instruction whose outcome depends on data. There the registers tell
 * where that one goes, and so on. Only indirect branches need a single step. Without hardware
 * breakpoints, every instruction is stepped.
 */
#ifndef CAPTURE_STEP_FOLLOWER_H
#define CAPTURE_STEP_FOLLOWER_H

#include <pebt/sample.h>

#include "capture/step/code_cache.h"
#include "capture/step/tracee.h"

enum {
	MAX_STEP_DEPTH = 256
};

struct follower_settings {
	unsigned depth;
	bool may_use_breakpoints;
	bool is_exact; /* so it passes no system call, and counts no branch before it is taken */
};

struct follower {
	struct code_cache code;
	struct follower_settings settings;

	/* Oldest first. Those from `count` to `planned` are on the way to the breakpoint. */
	struct pebt_branch branches[MAX_STEP_DEPTH];
	size_t count, planned;

	bool is_stepping;
	uint64_t last_stop; /* the address that it was resumed at */
	struct instruction stepped;
	uint64_t breakpoint; /* 0 if none is set */
	unsigned stops;

	bool unblocked_trap;
	uint64_t signal_mask;
};

/*
 * These two give true if they resumed the thread, which will then stop with SIGTRAP. Else the
 * stack is complete, and follower_end() must come next.
 */
bool follower_begin(struct follower *follower, pid_t tid, const registers *regs,
		    const struct tracee_status *status, struct follower_settings settings);
bool follower_on_trap(struct follower *follower);

/* At any stop: counts the planned branches that were taken. False if it has left the plan. */
bool follower_catch_up(struct follower *follower, const registers *regs);

/* At any stop: undoes all that was done to the thread, and leaves it stopped. */
void follower_end(struct follower *follower);

#endif
