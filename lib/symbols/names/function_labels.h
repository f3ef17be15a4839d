/* SPDX-License-Identifier: MIT */
/* Gives each of a set of whole names a short label that no other of them has. */
#ifndef SYMBOLS_NAMES_FUNCTION_LABELS_H
#define SYMBOLS_NAMES_FUNCTION_LABELS_H

#include "base/buffer.h"
#include "base/string_table.h"

/* Zeroed, it is empty. */
struct function_labels {
	bool failed;      /* memory ran out, and some labels are whole names */
	size_t revisions; /* how often a new name has changed the labels of earlier ones */

	struct string_table names, short_names, brief_names;
	ARRAY(struct labelled_name) entries; /* by name */
	u32_array first_of_short_name;
	u32_array uses_of_brief_name;
	u64_array differences;
	struct buffer label;
};

/* Adds a demangled name to the set, which keeps a copy. */
void function_labels_add(struct function_labels *labels, const char *name);

/*
 * name_shortened(), and what tells it from the other names so far, as in "f<std::map<...>>(...)".
 * It adds the name. function_matches() takes the label, which lives until the next call.
 */
const char *function_label(struct function_labels *labels, const char *name);

/* The same, but it is name_in_brief() if no other name has that. */
const char *function_brief_label(struct function_labels *labels, const char *name);

void function_labels_free(struct function_labels *labels);

#endif
