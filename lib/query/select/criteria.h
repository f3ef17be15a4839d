/* SPDX-License-Identifier: MIT */
/* One selection option's list of numbers, ranges or globs, any of which may be negated. */
#ifndef QUERY_SELECT_CRITERIA_H
#define QUERY_SELECT_CRITERIA_H

#include <pebt/error.h>

#include "base/arena.h"
#include "base/array.h"
#include "model/contents.h"

enum criterion_syntax {
	SYNTAX_NUMBERS,   /* 3,5-7 */
	SYNTAX_MINIMUMS,  /* as numbers, but a lone number is a minimum */
	SYNTAX_TIMES,     /* 1.5-2,500ms-; a range excludes its end */
	SYNTAX_ADDRESSES, /* hexadecimal; a range excludes its end */
	SYNTAX_PRIVILEGES,
	SYNTAX_GLOBS,
};

struct criterion_item {
	uint64_t first, last;
	const char *glob;
	bool is_negated;
};

/* A zeroed criterion stands for an option that was not given, and passes everything. */
struct criterion {
	ARRAY(struct criterion_item) items;
	bool has_wanted; /* some item is not negated */
};

/* The bits of a verdict, which says how a criterion's items match a value. */
enum {
	VERDICT_WANTED = 1 << 0, /* a plain item matches, or all items are negated */
	VERDICT_UNWANTED = 1 << 1,
};

/* Appends the items of a list with commas between them. "!" before one negates it. */
int criterion_add(struct criterion *criterion, enum criterion_syntax syntax, const char *list,
		  struct arena *arena, struct pebt_error *err);

/* The verdict on a value that is not known. */
static inline unsigned criterion_on_nothing(const struct criterion *criterion)
{
	return criterion->has_wanted ? 0 : VERDICT_WANTED;
}

/* Whether function_matches() takes it, or it holds a "0x" address. `name` is demangled, or NULL. */
bool pattern_means(const char *pattern, const struct symbol *symbol, const char *name);

/* The verdict by that rule. The symbol may be NULL. */
unsigned criterion_on_function(const struct criterion *criterion, const struct symbol *symbol,
			       const char *name);

/* The verdict on a range. An item matches if it holds any number from `first` to `last`. */
unsigned criterion_on_range(const struct criterion *criterion, uint64_t first, uint64_t last);

/*
 * The verdict on something with several names, of which an item may match any. Names
 * may be NULL.
 */
unsigned criterion_on_names(const struct criterion *criterion, const char *const *names,
			    size_t count);

static inline bool criterion_passes(const struct criterion *criterion, bool is_known,
				    uint64_t value)
{
	return !criterion->items.count ||
	       (is_known ? criterion_on_range(criterion, value, value)
			 : criterion_on_nothing(criterion)) == VERDICT_WANTED;
}

#endif
