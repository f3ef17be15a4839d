/* SPDX-License-Identifier: MIT */
/* Estimates how often code really ran, from how often the stacks saw it. */
#ifndef ANALYSIS_EXECUTIONS_H
#define ANALYSIS_EXECUTIONS_H

#include "analysis/block_counts.h"

/* What to multiply a weight by, or 0 if the event does not tell. The blocks must be counted. */
double executions_per_weight(const struct block_counts *blocks, uint32_t event_kind);

#endif
