/* SPDX-License-Identifier: MIT */
/* How a real function is presented to viewers that tell functions apart by name and file. */
#include "export/stacks.h"

#include "model/mappings.h"

void put_function_name(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where)
{
	if (!where->symbol || *where->symbol->name || !where->object) {
		put_frame_name(out, symbolizer, where, NULL);
		return;
	}
	put_plain(out, "[");
	put_shown(out, path_file_name(where->object));
	put_plain(out, "+");
	put_hex(out, where->symbol->span.address);
	put_plain(out, "]");
}

struct source_line function_entry_line(const struct symbolizer *symbolizer,
				       const struct symbolized *where)
{
	struct source_frames frames;
	struct symbolized entry;

	if (!where->dso || !where->symbol)
		return (struct source_line){ 0 };
	entry = symbolize_in(where->dso, where->symbol->span.address);
	/* The first instruction may be inlined from another file. */
	symbolize_frames(symbolizer, &entry, &frames);
	return frames.items[frames.count - 1].line;
}
