/* SPDX-License-Identifier: MIT */
/* Headings and sentences for people, as text, Markdown or HTML. They go to the results. */
#ifndef TOOLS_PROSE_H
#define TOOLS_PROSE_H

#include "table.h"

/* For the program's own words. */
void put_heading(enum output_format format, const char *text);

/* Gives the results, to which only the program's own words may be put directly. */
struct buffer *begin_paragraph(enum output_format format);
void end_paragraph(enum output_format format);

/* For any text from a trace or from the command line. */
void put_name(enum output_format format, const char *text);

/* Each is a sentence that may hold names. */
void put_list(enum output_format format, const char *const *items, size_t count);

/* Makes plain text of what has been put since the results had this size. */
void escape_results_as_html(size_t start);

#endif
