/* SPDX-License-Identifier: MIT */
/* Works out a chunk's summary from its tables. */
#ifndef FORMAT_COLUMNS_SUMMARISE_H
#define FORMAT_COLUMNS_SUMMARISE_H

#include "format/columns/schema.h"
#include "format/columns/summary.h"

/* Sets all but the recording's id. False when memory runs out. */
bool summarise(const struct tables *tables, struct summary *summary);

/* As summarise(), but only for the samples marked in `kept`, and without side-band. */
bool summarise_kept(const struct tables *tables, const bool *kept, uint64_t period_scale,
		    struct summary *summary);

/* Multiplies a period by `scale`. A missing period counts as 1. */
static inline uint64_t scale_period(uint64_t period, uint64_t scale)
{
	return scale == 1 ? period : saturating_multiply(max_u64(period, 1), scale);
}

#endif
