/* SPDX-License-Identifier: MIT */
/* What a mapping record means, whichever kernel or version of perf wrote it. */
#ifndef MODEL_MAPPINGS_H
#define MODEL_MAPPINGS_H

#include <stdbool.h>

#include "model/draft.h"

#define KERNEL_HALF (UINT64_C(1) << 63)

/* The draft's record must have its object's number. */
struct pebt_mapping mapping_from_draft(const struct sideband_draft *draft);

/* Whether no file stands behind this name, so that offsets in it mean nothing. */
bool path_is_anonymous(const char *path);

#endif
