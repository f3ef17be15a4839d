/* SPDX-License-Identifier: MIT */
/* Each compares one sample with what its loop must give, and adds to a score. */
#ifndef CAPTURE_SELFTEST_JUDGES_H
#define CAPTURE_SELFTEST_JUDGES_H

#include <pebt/sample.h>
#include <stdbool.h>

#include "capture/selftest/loops.h"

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
