/* SPDX-License-Identifier: MIT */
/* Filling in a struct pebt_error. Each of these gives the negated code, ready to return. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <pebt/error.h>
#include <stdbool.h>

#include "base/compiler.h"

void error_format(struct pebt_error *err, enum pebt_errcode code, const char *format, ...)
	PRINTF_LIKE(3);
void error_format_errno(struct pebt_error *err, const char *format, ...) PRINTF_LIKE(2);

/* Macros, so that compilers and analysers see that the result is never 0. */
#define error_set(err, code, ...) (error_format(err, code, __VA_ARGS__), -(int)(code))
#define error_no_memory(err) error_set(err, PEBT_ENOMEM, "out of memory")

/* Appends ": " and the text for errno. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), -PEBT_EIO)

/* Puts "CONTEXT: " before the text, for a caller that knows more about the place. */
void error_add_context(struct pebt_error *err, const char *format, ...) PRINTF_LIKE(2);

static inline int error_copy(struct pebt_error *err, const struct pebt_error *from)
{
	if (err)
		*err = *from;
	return -(int)from->code;
}

/* Whether a result means that some input was lost, but the rest can be used. */
static inline bool error_is_damage(int result)
{
	return result == -PEBT_ECORRUPT || result == -PEBT_ETRUNCATED;
}

#endif
