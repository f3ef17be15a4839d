/* SPDX-License-Identifier: MIT */
/* A comparison for people, as text or Markdown. */
#ifndef RENDER_VIEWS_DIFF_TEXT_H
#define RENDER_VIEWS_DIFF_TEXT_H

#include "compare/comparison.h"
#include "table/document.h"

void diff_text_show(const struct document *document, const struct comparison *comparison);

/* "same", "moved" or "changed"; NULL if it is not known. */
const char *code_change_name(enum code_change change);

/* "block", "branch" or "range". */
const char *part_kind_name(enum metric metric);

/* The part by which to show a cause: the new side's, or else the base's. */
static inline const struct code_part *part_of_cause(const struct cause *cause)
{
	return cause->parts[NEW] ? cause->parts[NEW] : cause->parts[BASE];
}

#endif
