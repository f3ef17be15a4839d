/* SPDX-License-Identifier: MIT */
/* Exports call stacks for viewers. The stacks must be grouped by instruction. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "analysis/samples/hot.h"
#include "base/sink.h"

/* These give false when memory runs out. */

/* A line for each stack of one kind of event, for flame graphs. */
bool write_folded(struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* pprof's profile.proto in gzip, with every kind of event. `event_kind` is the one shown by
 * default. */
bool write_pprof(struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* Appends a frame's function name, or else its object's name in brackets. */
void put_frame_name(struct buffer *out, struct symbolizer *symbolizer,
		    const struct symbolized *where, const char *inlined);

#endif
