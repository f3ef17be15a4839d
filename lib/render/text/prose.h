/* SPDX-License-Identifier: MIT */
/* Headings and sentences for people, as text, Markdown or HTML. */
#ifndef RENDER_TEXT_PROSE_H
#define RENDER_TEXT_PROSE_H

#include "render/text/document.h"

/* For the program's own words. */
void put_heading(const struct document *document, const char *text);

/* Gives the bytes, to which only the program's own words may be put directly. */
struct buffer *begin_paragraph(const struct document *document);
void end_paragraph(const struct document *document);

/* For any text from a trace or from the command line. */
void put_name(const struct document *document, const char *text);

/* Each is a sentence that may hold names. */
void put_list(const struct document *document, const char *const *items, size_t count);

/* Makes plain text of what has been put since the buffer had this size. */
void escape_as_html(struct buffer *out, size_t start);

#endif
