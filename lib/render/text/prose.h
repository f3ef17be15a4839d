/* SPDX-License-Identifier: MIT */
/* Headings and sentences for people, as text or Markdown. */
#ifndef RENDER_TEXT_PROSE_H
#define RENDER_TEXT_PROSE_H

#include "table/document.h"

/* `text` must be pebt's own, not text from a trace. */
void put_heading(const struct document *document, const char *text);

/*
 * Returns the buffer to append to. Append only pebt's own text directly; use put_name() for the
 * rest.
 */
struct buffer *begin_paragraph(const struct document *document);
void end_paragraph(const struct document *document);

/* For any text from a trace or from the command line. */
void put_name(const struct document *document, const char *text);

/* Each is a sentence that may hold names. */
void put_list(const struct document *document, const char *const *items, size_t count);

#endif
