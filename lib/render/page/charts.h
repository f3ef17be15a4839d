/* SPDX-License-Identifier: MIT */
/* The page's timelines and histograms, as SVG. */
#ifndef RENDER_PAGE_CHARTS_H
#define RENDER_PAGE_CHARTS_H

#include "analysis/samples/timeline.h"
#include "render/text/document.h"

void charts_show_timelines(const struct document *document, const struct timeline *timeline);

/* `caption` must be pebt's own text, not text from a trace. */
void charts_show_histogram(struct buffer *out, const char *caption,
			   const uint64_t bins[POWER_BINS]);

#endif
