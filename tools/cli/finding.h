/* SPDX-License-Identifier: MIT */
/* The options that say where binaries are, and how code is named. */
#ifndef CLI_FINDING_H
#define CLI_FINDING_H

#include "cli/options.h"
#include "symbols/search/search.h"

extern const struct option_spec binary_option, sysroot_option, no_inline_option, full_names_option;

#define NAMING_OPTIONS &no_inline_option, &full_names_option, &binary_option, &sysroot_option

struct search_path search_path_from(const struct options *options);

#endif
