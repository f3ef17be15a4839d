/* SPDX-License-Identifier: MIT */
#include "render/views/source_marker.h"

#include "base/text.h"
#include "render/views/addresses.h"

void source_marker_restart(struct source_marker *marker)
{
	marker->texts.symbolizer = marker->symbolizer;
	marker->shown = (struct source_origin){ 0 };
}

void source_marker_begin_row(struct source_marker *marker, struct table_printer *table,
			     const struct symbolized *where)
{
	struct source_origin origin = symbolize_origin(marker->symbolizer, where);
	struct buffer *out;
	const char *text;
	bool is_new;

	is_new = origin.line.file && !(source_lines_match(origin.line, marker->shown.line) &&
				       source_lines_match(origin.own_line, marker->shown.own_line));
	marker->shown = origin;
	if (!is_new || table->format != FORMAT_TEXT)
		return;
	out = table_begin_remark(table);
	put_origin_label(out, origin);
	if (origin.inlined) {
		put_plain(out, ", in ");
		put_function_label(out, marker->symbolizer, origin.inlined);
	}
	text = source_text(&marker->texts, origin.line);
	if (text) {
		put_plain(out, ":  ");
		put_shown(out, text);
	}
	put_plain(out, "\n");
}

bool source_marker_finish(struct source_marker *marker)
{
	bool ok = !marker->texts.paths.arena.failed;

	source_texts_free(&marker->texts);
	return ok;
}
