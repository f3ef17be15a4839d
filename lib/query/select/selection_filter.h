/* SPDX-License-Identifier: MIT */
/* Applies a selection to chunks: by their summaries if that settles it, else sample by sample. */
#ifndef QUERY_SELECT_SELECTION_FILTER_H
#define QUERY_SELECT_SELECTION_FILTER_H

#include "format/read/chunk_job.h"
#include "query/select/selection.h"

/* The selection must outlive the filter, and must not change. */
struct scan_filter selection_filter(const struct selection *selection);

#endif
