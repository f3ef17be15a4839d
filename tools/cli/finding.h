/* SPDX-License-Identifier: MIT */
/* The options that say where binaries are. */
#ifndef CLI_FINDING_H
#define CLI_FINDING_H

#include "cli/options.h"
#include "symbols/elf/search.h"

extern const struct option_spec binary_option, sysroot_option;

struct search_path search_path_from(const struct options *options);

#endif
