/* SPDX-License-Identifier: MIT */
/* Finds the files that may be an object's, in folders of binaries and in .build-id stores. */
#ifndef SYMBOLS_SEARCH_FOLDERS_H
#define SYMBOLS_SEARCH_FOLDERS_H

#include <pebt/recording.h>

#include "base/arena.h"
#include "base/array.h"

/* Paths at which there may be no file, or the wrong one. Check `arena` for lack of memory. */
struct candidates {
	ARRAY(const char *) paths;
	struct arena arena;
};

struct wanted_file {
	struct pebt_bytes build_id; /* if it has any bytes, it alone decides */
	uint64_t file_hash;         /* may be 0 */
	const char *name;
};

/* Remembers what is in each folder, so that it is read once. Any thread may use it. */
struct folder_cache;

/* NULL when memory runs out. */
struct folder_cache *folder_cache_create(void);
void folder_cache_destroy(struct folder_cache *cache);

bool path_is_folder(const char *path);

/* Adds the places where a store such as /usr/lib/debug/.build-id would have it. It reads nothing.
 */
void candidates_add_from_store(struct candidates *candidates, const char *store,
			       struct pebt_bytes build_id);

/* The same for a folder that may be a store, or have one at its top. */
void candidates_add_from_top(struct candidates *candidates, const char *folder,
			     struct pebt_bytes build_id);

/* Adds those at any depth. It reads the heads of the files outside the stores. `cache` may be NULL.
 */
void candidates_add_from_folder(struct candidates *candidates, struct folder_cache *cache,
				const char *folder, struct wanted_file wanted);

void candidates_free(struct candidates *candidates);

#endif
