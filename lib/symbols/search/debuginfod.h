/* SPDX-License-Identifier: MIT */
/* Fetches files by build-id from the servers that the user has named in DEBUGINFOD_URLS. */
#ifndef SYMBOLS_SEARCH_DEBUGINFOD_H
#define SYMBOLS_SEARCH_DEBUGINFOD_H

#include <pebt/recording.h>

#include "base/arena.h"

enum debuginfod_file {
	DEBUGINFOD_CODE,
	DEBUGINFOD_DEBUG
};

/* Gives the file's path in the client's cache, or NULL. */
const char *debuginfod_fetch(struct pebt_bytes build_id, enum debuginfod_file kind,
			     struct arena *arena);

#endif
