/* SPDX-License-Identifier: MIT */
/* Finds what a user's name for a function means, whichever analysis it was given to. */
#ifndef QUERY_FUNCTION_SEARCH_H
#define QUERY_FUNCTION_SEARCH_H

#include "base/string_table.h"
#include "query/query.h"

/*
 * After the query has run, adds the whole names of the functions that match, in the objects that
 * it has looked at. Cold parts and PLT entries do not count apart. False when memory runs out.
 */
bool query_list_functions(const struct pebt_query *query, const char *pattern,
			  struct string_table *names);

/* Whether any object has a function that matches. It opens them all, so it may be slow. */
bool query_knows_function(const struct pebt_query *query, const char *pattern);

#endif
