/* SPDX-License-Identifier: MIT */
/* Applies a selection to chunks: by their summaries if that settles it, else sample by sample. */
#ifndef EDIT_SELECTION_FILTER_H
#define EDIT_SELECTION_FILTER_H

#include "edit/selection.h"
#include "format/chunk_job.h"

/* The selection must outlive it, and not change. */
struct scan_filter selection_filter(const struct selection *selection);

#endif
