/* SPDX-License-Identifier: MIT */
/* The instructions that a sample ran through, as `pebt dump` shows them. */
#ifndef RENDER_VIEWS_DUMP_PATH_H
#define RENDER_VIEWS_DUMP_PATH_H

#include "analysis/blocks/path.h"
#include "render/text/fields.h"

void dump_path(struct fields *out, const struct path_finder *path, bool with_lines);

#endif
