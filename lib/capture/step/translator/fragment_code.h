/* SPDX-License-Identifier: MIT */
/*
 * Generates the code of a fragment or a route. It leaves the stack, flags and registers just as the
 * program's own code would.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H
#define CAPTURE_STEP_TRANSLATOR_FRAGMENT_CODE_H

#include "capture/step/translator/assembler.h"
#include "capture/step/translator/stretch.h"

/* Both take an assembler that has just begun, and stretches whose ways are numbered. */

/* Its id is left for a fixup. `reader` finds out whether the flags are in use. */
void put_fragment(struct assembler *as, const struct stretch *whole,
		  const struct code_reader *reader);

/* Each source must have its `needs_flags`. */
void put_route(struct assembler *as, const struct stretch *stretches, size_t count);

#endif
