/* SPDX-License-Identifier: MIT */
/* Small programs whose every branch, load and store is known. They are x86-64 code. */
#ifndef CAPTURE_SELFTEST_LOOPS_H
#define CAPTURE_SELFTEST_LOOPS_H

#include <pebt/error.h>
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

#endif
