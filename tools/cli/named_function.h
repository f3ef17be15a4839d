/* SPDX-License-Identifier: MIT */
/* How every command takes a function, and what it says if that means none, or several. */
#ifndef CLI_NAMED_FUNCTION_H
#define CLI_NAMED_FUNCTION_H

#include "cli/options.h"
#include "query/query.h"

/*
 * A command has one of these. With the first, its analysis limits itself to the function. The
 * second is for those that leave it to the selection.
 */
extern const struct option_spec function_option, selected_function_option;

/* Takes the operand that names a function out of the others, or else gives the option's. Or NULL.
 */
const char *take_function(struct options *options);

/* Call after an answer. These do nothing for a NULL pattern, or one that means one function. */
void note_matches(const struct pebt_query *query, const char *pattern);
void explain_no_match(const struct pebt_query *query, const char *pattern, struct pebt_error *err);

#endif
