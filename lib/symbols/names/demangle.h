/* SPDX-License-Identifier: MIT */
/* Turns symbols into the names that the source gives them. */
#ifndef SYMBOLS_NAMES_DEMANGLE_H
#define SYMBOLS_NAMES_DEMANGLE_H

#include "base/arena.h"

/*
 * For C++, Rust and V8's code. Gives `name` itself if it is not mangled, or if this build cannot
 * demangle.
 */
const char *demangle(const char *name, struct arena *arena);

#endif
