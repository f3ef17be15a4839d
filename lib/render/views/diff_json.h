/* SPDX-License-Identifier: MIT */
/* A comparison as JSON. */
#ifndef RENDER_VIEWS_DIFF_JSON_H
#define RENDER_VIEWS_DIFF_JSON_H

#include "compare/comparison.h"
#include "table/document.h"

void diff_json_show(const struct document *document, const struct comparison *comparison);

#endif
