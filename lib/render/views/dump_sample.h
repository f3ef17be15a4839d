/* SPDX-License-Identifier: MIT */
/* A sample as `pebt dump` shows it. */
#ifndef RENDER_VIEWS_DUMP_SAMPLE_H
#define RENDER_VIEWS_DUMP_SAMPLE_H

#include "analysis/blocks/path.h"
#include "render/views/dump_names.h"

/* `path` and `names` may be NULL. */
void dump_sample(struct fields *out, const struct pebt_sample *sample,
		 const struct catalog *catalog, const struct path_finder *path,
		 struct address_names *names);

#endif
