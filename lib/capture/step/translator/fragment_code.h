/* SPDX-License-Identifier: MIT */
/* Makes the code of a fragment. The program's stack, flags and registers end as its own code leaves
 * them. */
#ifndef STEP_TRANSLATOR_FRAGMENT_CODE_H
#define STEP_TRANSLATOR_FRAGMENT_CODE_H

#include "capture/step/translator/assembler.h"
#include "capture/step/translator/source_fragment.h"

/* Its branches and system calls are points, in their order. So is its end, if it goes on. */
struct fragment_plan {
	const struct source_fragment *source;
	uint32_t first_point;
	uint32_t first_counter; /* of its system calls */
	bool is_unrecorded, checks_itself;
	bool is_function_within; /* so it only tells the runtime that */
};

/* It sets the entry among the translation's facts. */
void put_fragment(struct assembler *as, const struct fragment_plan *plan);

#endif
