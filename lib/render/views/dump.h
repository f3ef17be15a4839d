/* SPDX-License-Identifier: MIT */
/* Every record of the inputs, as text or as lines of JSON. */
#ifndef RENDER_VIEWS_DUMP_H
#define RENDER_VIEWS_DUMP_H

#include "render/views/view.h"

/* It reads the inputs itself, so the query must not have run. */
int dump_show(const struct document *document, struct pebt_query *query, bool with_instructions,
	      struct pebt_error *err);

#endif
