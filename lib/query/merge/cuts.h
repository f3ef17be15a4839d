/* SPDX-License-Identifier: MIT */
/* Tells how much of each recording a merge lacks, by its own selection and by earlier ones. */
#ifndef QUERY_MERGE_CUTS_H
#define QUERY_MERGE_CUTS_H

#include "model/extent.h"
#include "query/merge/merger.h"

/* The merger must be open. The count grows as it finds samples that two parts have. */
struct cut merger_cut(const struct merger *merger, uint32_t recording);

#endif
