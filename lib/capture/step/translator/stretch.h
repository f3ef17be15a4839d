/* SPDX-License-Identifier: MIT */
/* What is translated in one go: a whole fragment, or the part of one that a route runs through. */
#ifndef CAPTURE_STEP_TRANSLATOR_STRETCH_H
#define CAPTURE_STEP_TRANSLATOR_STRETCH_H

#include "capture/step/translator/source_fragment.h"

struct stretch {
	struct source_fragment *source;
	uint64_t guess;        /* the usual target of the indirect branch that it ends with, or 0 */
	uint32_t id, original; /* its own, and its fragment's */
	uint8_t first, end;    /* of the source's instructions */
	uint8_t detour;        /* the stretch that goes on if its last branch surprises, or 0 */
	uint8_t parent;        /* of a detour */
	bool is_detour;
	bool enters_callee; /* by its joint, so the CPU sees no call */
	bool is_joined;     /* the next stretch follows with no link */
	bool is_silent;     /* it adds no entry to the trail, since the last one implies it */
};

static inline struct stretch stretch_of(struct source_fragment *source)
{
	return (struct stretch){ .source = source, .end = (uint8_t)source->count };
}

/* Whether it can run on past the end of its fragment. */
static inline bool stretch_goes_on(const struct stretch *stretch)
{
	return stretch->source->goes_on && !stretch->detour;
}

/* In its fragment. */
static inline uint16_t stretch_offset(const struct stretch *stretch)
{
	const struct source_fragment *source = stretch->source;

	return stretch->first < source->count ? source->instructions[stretch->first].offset
					      : source->size;
}

/* Numbers the ways of the exits of each leg. */
void stretches_number_ways(const struct stretch *stretches, size_t count);

#endif
