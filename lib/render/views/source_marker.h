/* SPDX-License-Identifier: MIT */
/* Shows where each run of a listing's instructions comes from. */
#ifndef RENDER_VIEWS_SOURCE_MARKER_H
#define RENDER_VIEWS_SOURCE_MARKER_H

#include "query/naming/source_frames.h"
#include "query/naming/source_text.h"
#include "render/text/table.h"

/* Set `symbolizer`, and zero the rest. */
struct source_marker {
	struct symbolizer *symbolizer;
	struct source_texts texts;
	struct source_origin shown;
};

/* Call before a listing's first row. */
void source_marker_restart(struct source_marker *marker);

/* Call before each row. In text, it puts the source line above the instructions that it made. */
void source_marker_begin_row(struct source_marker *marker, struct table_printer *table,
			     const struct symbolized *where);

/* Frees it. False if memory ran out meanwhile. */
bool source_marker_finish(struct source_marker *marker);

#endif
