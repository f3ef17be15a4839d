/* SPDX-License-Identifier: MIT */
/* A side-band record as `pebt dump` shows it. */
#ifndef RENDER_VIEWS_DUMP_SIDEBAND_H
#define RENDER_VIEWS_DUMP_SIDEBAND_H

#include "format/read/catalog.h"
#include "render/text/fields.h"

void dump_sideband(struct fields *out, const struct pebt_sideband *sideband,
		   const struct catalog *catalog);

#endif
