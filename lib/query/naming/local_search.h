/* SPDX-License-Identifier: MIT */
/* Where to look for binaries: among the user's, and then on the running system. */
#ifndef QUERY_NAMING_LOCAL_SEARCH_H
#define QUERY_NAMING_LOCAL_SEARCH_H

#include "symbols/search/search.h"

/* The result points to the arguments, which must outlive it. */
struct search_path search_path_on_this_machine(const char *const *binaries, size_t binary_count,
					       const char *sysroot);

#endif
