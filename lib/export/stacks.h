/* SPDX-License-Identifier: MIT */
/* Exports call stacks for viewers. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "analysis/samples/hot.h"
#include "analysis/samples/tracks.h"
#include "base/buffer.h"
#include "base/sink.h"
#include "query/naming/symbolizer.h"

/* These two need stacks that are grouped by instruction, and give false when memory runs out. */

/* A line for each stack of one kind of event, for flame graphs. */
bool write_folded(struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* pprof's profile.proto in gzip, with every kind of event. `event_kind` is shown by default. */
bool write_pprof(struct hot_report *report, uint32_t event_kind, struct sink *sink);

/* Appends a frame's function name, or else its object's name in brackets. */
void put_frame_name(struct buffer *out, struct symbolizer *symbolizer,
		    const struct symbolized *where, const char *inlined);

/* As put_frame_name(), but a function whose bounds alone are known is "[object+0xstart]". */
void put_function_name(struct buffer *out, struct symbolizer *symbolizer,
		       const struct symbolized *where);

/* The line at the start of the function that holds an address. Its `file` may be NULL. */
struct source_line function_entry_line(const struct symbolizer *symbolizer,
				       const struct symbolized *where);

/*
 * The Firefox Profiler's processed format, which unlike its Gecko format has inlined frames. The
 * tracks must be finished, and there must be one. A failure is kept by the sink.
 */
void write_firefox_profile(struct sample_tracks *tracks, struct sink *sink);

#endif
