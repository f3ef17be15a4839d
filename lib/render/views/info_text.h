/* SPDX-License-Identifier: MIT */
/* What the inputs hold, and the machines that they came from, for people. */
#ifndef RENDER_VIEWS_INFO_TEXT_H
#define RENDER_VIEWS_INFO_TEXT_H

#include "base/text.h"
#include "query/query.h"

/* The query must have described its inputs. */
void info_text_show(struct buffer *out, const struct pebt_query *query);

/* Shared with `pebt list`, which describes this machine. info_begin_line() returns `out`. */
struct buffer *info_begin_line(struct buffer *out, const char *label);
void info_put_fact(struct buffer *out, const char *name, struct pebt_fact fact);
void info_print_cpu(struct buffer *out, const struct pebt_cpu *cpu);

#endif
