/* SPDX-License-Identifier: MIT */
/*
 * Small x86-64 programs whose every branch, load and store is known, and judges that each compare
 * one sample with what its loop must give.
 */
#ifndef CAPTURE_SELFTEST_LOOPS_H
#define CAPTURE_SELFTEST_LOOPS_H

#include <pebt/error.h>
#include <pebt/sample.h>
#include <stdbool.h>
#include <stdint.h>

#include "capture/selftest/loop_layout.h"

enum loop {
	LOOP_BRANCHING,
	LOOP_STORING,
	LOOP_LOADING,
	LOOP_FAULTING,
};

struct loop_place {
	uint32_t start, end;
	uint32_t
		access; /* its only instruction that touches LOOP_DATA_ADDRESS in each turn; or 0 */
};

struct loop_branch {
	uint32_t from, to;
};

/* These are in loop_code.S. Use them only once loop_program_create() has succeeded. */
extern const struct loop_place loop_places[];
extern const struct loop_branch loop_branches[LOOP_BRANCH_COUNT];

/* Gives the descriptor of an executable in memory, which children inherit. Close it afterwards. */
int loop_program_create(enum loop loop, struct pebt_error *err);

struct score {
	uint64_t right, all;
};

typedef void sample_judge(const struct pebt_sample *sample, const struct loop_place *loop,
			  struct score *score);

/* The IP lies in the loop. */
sample_judge judge_ip;

/* Each entry is a branch of the branching loop, and follows the one that runs before it. */
sample_judge judge_branches;

/* The IP is marked as exact, and is the loop's access, not an instruction after it. */
sample_judge judge_precise_ip;

/* The IP is the loop's access, and the data address is what that touches. */
sample_judge judge_address;

/* The same, and the load has a latency, and is marked as a load. */
sample_judge judge_load;

/* A few may be off on sound hardware too, as around an interrupt or at the program's start. */
bool score_passes(struct score score);

#endif
