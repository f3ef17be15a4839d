/* SPDX-License-Identifier: MIT */
/* The shorter forms of a function's name, which tables show and users type. */
#ifndef SYMBOLS_NAMES_FUNCTION_NAMES_H
#define SYMBOLS_NAMES_FUNCTION_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* The function in which CPython runs bytecode. Even a stripped build exports it. */
#define PYTHON_INTERPRETER "_PyEval_EvalFrameDefault"

/* A longer name is cut. */
struct short_name {
	char text[512];
};

/* A demangled name without its return type, and with "..." for long lists of arguments. */
struct short_name name_shortened(const char *name);

/* For a sentence: only its own name and that of its class or namespace, such as "lexer::scan". */
struct short_name name_in_brief(const char *name);

/* The length of a symbol without a compiler's suffixes for its parts and copies, such as ".cold".
 */
size_t symbol_base_length(const char *name);

/* Whether one symbol is the cold part of the other, as "parse.cold" is of "parse". */
bool symbols_are_one_function(const char *a, const char *b);

/* Whether a pattern is the name itself, or else a glob that matches it. */
bool name_matches(const char *pattern, const char *name);

/*
 * The one rule for whether a user's pattern means a function. It may match the symbol, the whole
 * name or any label that was shown for it; or the name without its parameters, return type and
 * suffixes, with or without its template arguments; or without the kind and file that V8 and
 * CPython add.
 */
bool function_matches(const char *pattern, const char *symbol, const char *name);

#endif
