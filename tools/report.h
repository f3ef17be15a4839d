/* SPDX-License-Identifier: MIT */
/* The parts of `pebt report`. They append HTML to the results. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "analysis/listings.h"
#include "analysis/timeline.h"
#include "query.h"

extern const char report_style[], report_script[];

void report_timelines(const struct timeline *timeline);

/* `what` is the program's own words. */
void report_histogram(const char *what, const uint64_t bins[POWER_BINS]);

/* The hottest functions, each with its code. They are added to the query's listed ones. */
int report_code(struct query *query);

/* `number` is the function's in the page. False when memory runs out. */
bool report_flow(const struct block_counts *counts, const struct listing *listing, uint32_t number);

#endif
