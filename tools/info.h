/* SPDX-License-Identifier: MIT */
/* The two forms of `pebt info`, and the words that they share. */
#ifndef TOOLS_INFO_H
#define TOOLS_INFO_H

#include "analysis/overview.h"
#include "json.h"

/* `list` describes this machine in the same way. */
struct buffer *info_begin_line(const char *label);
void info_put_fact(struct buffer *out, const char *name, struct pebt_fact fact);
void info_print_cpu(const struct pebt_cpu *cpu);
void info_put_cpu(struct json *json, const struct pebt_cpu *cpu);

void info_print_text(const struct overview *overview, const struct inputs *inputs);
void info_print_json(const struct overview *overview, const struct inputs *inputs);

/* These give NULL where there is nothing to say. */
const char *origin_name(struct pebt_fact fact);
const char *unnumbered_format_name(uint64_t format);
const char *branch_source_name(uint32_t source);

static inline struct event_totals totals_of_event(const struct recording_overview *recording,
						  size_t event)
{
	return event < recording->events.count ? recording->events.items[event]
					       : (struct event_totals){ 0 };
}

#endif
