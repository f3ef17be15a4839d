/* SPDX-License-Identifier: MIT */
#include "model/range_faults.h"

const char *range_fault_text(enum range_fault fault)
{
	static const char *const texts[RANGE_FAULT_COUNT] = {
		[RANGE_FROM_REPEAT] = "come from a repeated newest entry",
		[RANGE_LEAVES_OBJECT] = "run into the kernel or another object",
		[RANGE_BACKWARDS] = "run backwards",
		[RANGE_TOO_LONG] = "span more than 64 KiB",
		[RANGE_OUTSIDE_SEGMENTS] = "lie outside their object's segments",
		[RANGE_RESUMES] = "resume inside a block after an interrupt",
		[RANGE_STARTS_INSIDE] = "start inside an instruction",
		[RANGE_PASSES_JUMP] = "pass a branch that is always taken",
		[RANGE_PASSES_UNKNOWN] = "leave their function or its known code",
		[RANGE_ENDS_AT_NO_BRANCH] = "end where the code has no branch",
		[RANGE_WRONG_TARGET] = "end in a branch that goes elsewhere in the code",
	};

	return texts[fault];
}
