/* SPDX-License-Identifier: MIT */
/* Exports call stacks for viewers. The report must have `calls`, and be grouped by instruction. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "analysis/samples/hot.h"
#include "base/sink.h"

/* These give false when memory runs out. */

/* A line for each stack of one kind of event, for flame graphs. */
bool write_folded(const struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* pprof's profile.proto, with every kind of event. `event_kind` is the one shown by default. */
bool write_pprof(const struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* NULL for a stack that no sample ends in, or that the selection hides. */
static inline const struct code_group *sampled_leaf(const struct hot_report *report, size_t stack)
{
	struct grouped_ip ip = report->ips.ips.items[call_tree_node(report->calls, stack).ip];

	return report->by_stack.items[stack].samples && !ip.is_hidden
		       ? &report->ips.groups.items[ip.group]
		       : NULL;
}

/* Appends a frame's function name, or else its object's name in brackets. */
void put_frame_name(struct buffer *out, struct symbolizer *symbolizer,
		    const struct symbolized *where);

#endif
