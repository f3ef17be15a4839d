/* SPDX-License-Identifier: MIT */
/* Turns C++ symbols into their source names, through the C++ runtime. */
#ifndef SYMBOLS_ELF_DEMANGLE_H
#define SYMBOLS_ELF_DEMANGLE_H

#include "base/arena.h"
#include "base/words.h"

/* Gives `name` itself if it is not mangled, or if this build cannot demangle. */
const char *demangle(const char *name, struct arena *arena);

/* Whether a user who types `wanted` may mean this symbol. */
bool symbol_is_called(const char *name, const char *demangled, const char *wanted);

/*
 * The length of a symbol without a compiler's suffixes for its parts and copies, such
 * as ".cold".
 */
size_t symbol_base_length(const char *name);

/* A demangled name without its parameters, or else without such suffixes. */
struct word symbol_without_parameters(const char *name);

#endif
