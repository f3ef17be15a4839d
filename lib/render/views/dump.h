/* SPDX-License-Identifier: MIT */
/* Every record of the inputs, as text or as lines of JSON. */
#ifndef RENDER_VIEWS_DUMP_H
#define RENDER_VIEWS_DUMP_H

#include "render/views/view.h"

struct dump_request {
	bool with_instructions, with_symbols;
};

/* Runs the query. */
int dump_show(const struct document *document, struct pebt_query *query,
	      struct dump_request request, struct pebt_error *err);

#endif
