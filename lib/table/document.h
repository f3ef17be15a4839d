/* SPDX-License-Identifier: MIT */
/* Where a view is written, and in which form. */
#ifndef TABLE_DOCUMENT_H
#define TABLE_DOCUMENT_H

#include "base/sink.h"
#include "base/text.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_DOT, /* for graphs only, not tables */
	FORMAT_MARKDOWN,
};

static inline bool format_is_for_people(enum output_format format)
{
	return format != FORMAT_CSV && format != FORMAT_JSON;
}

struct document {
	struct sink *sink;
	enum output_format format;
	size_t top;               /* the most rows in a table; 0 for all */
	size_t width;             /* that text tables must fit; 0 for any */
	size_t *columns_left_out; /* for that, by the table that lost most; it may be NULL */
	bool keeps_whole_names;   /* of functions, where no symbolizer says so */
};

/* Append to this, and call sink_pass_on() now and then. */
static inline struct buffer *document_bytes(const struct document *document)
{
	return &document->sink->bytes;
}

#endif
