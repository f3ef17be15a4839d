/* SPDX-License-Identifier: MIT */
/* The lines of a Callgrind file that say what its numbers are. */
#ifndef EXPORT_CALLGRIND_HEADER_H
#define EXPORT_CALLGRIND_HEADER_H

#include "export/callgrind/profile.h"

#define ESTIMATE_CAVEAT                                                                            \
	"without call chains they are estimates, which take each call of a function to cost the "  \
	"same"

/* `branch_kind` is the event that gave the branches, or KEY_NONE. */
void put_callgrind_header(struct buffer *out, const struct callgrind_profile *profile,
			  uint32_t branch_kind);

#endif
