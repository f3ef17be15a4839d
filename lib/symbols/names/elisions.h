/* SPDX-License-Identifier: MIT */
/* Reads back a name of which parts were left out. */
#ifndef SYMBOLS_NAMES_ELISIONS_H
#define SYMBOLS_NAMES_ELISIONS_H

#include <stdbool.h>

#define ELLIPSIS "..."

/*
 * Whether a label with ellipses stands for a name. One that starts an item of a list stands for
 * just that item, for the name before its own list, or else for the rest of the list; so the labels
 * of two instances of a template never take each other. Any other stands for any text.
 */
bool elided_name_matches(const char *label, const char *name);

#endif
