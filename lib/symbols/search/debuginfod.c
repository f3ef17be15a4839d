/* SPDX-License-Identifier: MIT */
/* Fetches files by build-id from the servers that the user has named in DEBUGINFOD_URLS. */
#include <stdlib.h>
#include <unistd.h>

#include "symbols/search/search.h"

#ifdef HAVE_DEBUGINFOD
#include <elfutils/debuginfod.h>

#include "base/late_library.h"

/* The client brings libcurl and dozens of other libraries. */
static void *load_client(void)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);

	return servers && *servers ? late_library_open(DEBUGINFOD_SONAME) : NULL;
}

const char *debuginfod_fetch(struct pebt_bytes build_id, enum debuginfod_file kind,
			     struct arena *arena)
{
	void *library = build_id.size ? load_client() : NULL;
	debuginfod_client *client = library ? LATE_FUNCTION(library, debuginfod_begin)() : NULL;
	const char *copy;
	char *path = NULL;
	int fd;

	if (!client)
		return NULL;
	fd = (kind == DEBUGINFOD_CODE ? LATE_FUNCTION(library, debuginfod_find_executable)
				      : LATE_FUNCTION(library, debuginfod_find_debuginfo))(
		client, build_id.data, (int)build_id.size, &path);
	LATE_FUNCTION(library, debuginfod_end)(client);
	if (fd < 0)
		return NULL;
	close(fd);
	copy = arena_string(arena, path);
	free(path);
	return copy;
}
#else
const char *debuginfod_fetch(struct pebt_bytes build_id, enum debuginfod_file kind,
			     struct arena *arena)
{
	(void)build_id, (void)kind, (void)arena;
	return NULL;
}
#endif
