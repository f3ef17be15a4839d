/* SPDX-License-Identifier: MIT */
/* A comparison for people, as text or Markdown. */
#ifndef RENDER_VIEWS_DIFF_TEXT_H
#define RENDER_VIEWS_DIFF_TEXT_H

#include "compare/comparison.h"
#include "table/document.h"

void diff_text_show(const struct document *document, const struct comparison *comparison);

#endif
