/* SPDX-License-Identifier: MIT */
/* Turns C++ symbols into their source names, through the C++ runtime. */
#ifndef OBJECT_DEMANGLE_H
#define OBJECT_DEMANGLE_H

#include "base/arena.h"

/* Gives `name` itself if it is not mangled, or if this build cannot demangle. */
const char *demangle(const char *name, struct arena *arena);

#endif
