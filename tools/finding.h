/* SPDX-License-Identifier: MIT */
/* The options that say where binaries are. */
#ifndef TOOLS_FINDING_H
#define TOOLS_FINDING_H

#include "object/search.h"
#include "options.h"

struct search_path search_path_from(const struct options *options);

#endif
