/* SPDX-License-Identifier: MIT */
/*
 * Generates a fragment's code. It leaves the stack, flags and registers just as the program's own
 * code would.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H
#define CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H

#include "capture/step/translator/assembler.h"
#include "capture/step/translator/source_fragment.h"

/*
 * A fragment's branches and system calls are numbered as points, in order. So is its end, if
 * execution continues past it.
 */
struct fragment_plan {
	const struct source_fragment *source;
	uint32_t first_point;
	uint32_t first_counter; /* of its system calls */
	bool is_unrecorded, checks_itself;
	/* It starts the --within function, so it only exits to the runtime. */
	bool is_function_within;
};

/* Also sets `fragment.entry` in the translation. */
void put_fragment(struct assembler *as, const struct fragment_plan *plan);

#endif
