/* SPDX-License-Identifier: MIT */
/* The parts of `pebt dump`. */
#ifndef TOOLS_DUMP_H
#define TOOLS_DUMP_H

#include <pebt/sample.h>

#include "analysis/path.h"
#include "fields.h"
#include "format/catalog.h"

/* `path` may be NULL. */
void dump_sample(struct fields *out, const struct pebt_sample *sample,
		 const struct catalog *catalog, const struct path_finder *path);
void dump_path(struct fields *out, const struct path_finder *path);
void dump_sideband(struct fields *out, const struct pebt_sideband *sideband,
		   const struct catalog *catalog);

#endif
