/* SPDX-License-Identifier: MIT */
/* A sample as `pebt dump` shows it. */
#ifndef RENDER_VIEWS_DUMP_SAMPLE_H
#define RENDER_VIEWS_DUMP_SAMPLE_H

#include "analysis/blocks/path.h"
#include "render/text/fields.h"

/* `path` may be NULL. */
void dump_sample(struct fields *out, const struct pebt_sample *sample,
		 const struct catalog *catalog, const struct path_finder *path);

#endif
