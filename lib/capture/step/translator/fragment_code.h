/* SPDX-License-Identifier: MIT */
/*
 * Generates a fragment's code. It leaves the stack, flags and registers just as the program's own
 * code would.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H
#define CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H

#include "capture/step/translator/assembler.h"
#include "capture/step/translator/source_fragment.h"

struct fragment_plan {
	const struct source_fragment *source;
	uint32_t id;
	bool checks_itself;
};

/* Only such code changes the flags on its way in. */
bool fragment_checks_limit(const struct settings *settings, const struct source_fragment *source);

/* Also adds it to the translation's fragments, for which there must be room. */
void put_fragment(struct assembler *as, const struct fragment_plan *plan);

#endif
