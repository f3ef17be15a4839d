/* SPDX-License-Identifier: MIT */
/* The functions of a Callgrind file, with their costs, calls and jumps. */
#ifndef EXPORT_CALLGRIND_BODY_H
#define EXPORT_CALLGRIND_BODY_H

#include "base/sink.h"
#include "export/callgrind/profile.h"

/* False when memory runs out. */
bool write_callgrind_body(const struct callgrind_profile *profile, struct sink *sink);

#endif
