/* SPDX-License-Identifier: MIT */
/* A range is the code from one entry's target to the next entry's source. Some cannot have run. */
#ifndef MODEL_RANGE_FAULTS_H
#define MODEL_RANGE_FAULTS_H

#include "model/location.h"

enum {
	MAX_RANGE_SIZE = 1 << 16
};

enum range_fault {
	RANGE_SOUND,

	/* These four can be seen from the samples alone; the rest need the binary. */
	RANGE_FROM_REPEAT,
	RANGE_LEAVES_OBJECT,
	RANGE_BACKWARDS,
	RANGE_TOO_LONG,

	RANGE_OUTSIDE_SEGMENTS,
	RANGE_RESUMES,
	RANGE_STARTS_INSIDE,
	RANGE_PASSES_JUMP,
	RANGE_PASSES_UNKNOWN,
	RANGE_ENDS_AT_NO_BRANCH,
	RANGE_WRONG_TARGET,
	RANGE_FAULT_COUNT
};

static inline enum range_fault range_fault_of(struct location start, struct location end)
{
	if (location_space(start) != location_space(end))
		return RANGE_LEAVES_OBJECT;
	if (start.offset > end.offset)
		return RANGE_BACKWARDS;
	return end.offset - start.offset > MAX_RANGE_SIZE ? RANGE_TOO_LONG : RANGE_SOUND;
}

/* A phrase that completes "ranges that". */
const char *range_fault_text(enum range_fault fault);

#endif
