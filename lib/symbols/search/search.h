/* SPDX-License-Identifier: MIT */
/* Finds the files that a recorded object was loaded from. */
#ifndef SYMBOLS_SEARCH_SEARCH_H
#define SYMBOLS_SEARCH_SEARCH_H

#include <pebt/recording.h>

#include "base/arena.h"
#include "model/location.h"
#include "model/mappings.h"
#include "model/provenance.h"
#include "symbols/elf/elf_file.h"
#include "symbols/search/binary.h"
#include "symbols/search/folders.h"
#include "symbols/search/jit_names.h"

struct known_branch {
	uint64_t from, to; /* file offsets */
	bool stays_inside; /* the target is in the same object; else ignore `to` */
};

typedef ARRAY(struct known_branch) known_branch_list;

static inline bool known_branches_are_enough(const known_branch_list *known_branches)
{
	return known_branches->count >= 1024;
}

/*
 * Adds a branch whose source is in the list's object, if it is useful as evidence. False when
 * memory runs out.
 */
bool known_branches_offer(known_branch_list *known_branches, struct location from,
			  struct location to, const struct pebt_object *target);

bool known_branches_fit(const known_branch_list *known_branches, const struct elf_file *file);

/* Which of the user's binaries belong to a recorded object. Searches on any thread add to it. */
struct binary_matches {
	_Atomic bool has_met_objects;
	_Atomic bool is_matched[]; /* by binary */
};

struct search_path {
	const char *const *binaries; /* files or folders, which are tried first */
	size_t binary_count;
	struct binary_matches *matches; /* may be NULL */
	struct folder_cache *folders;   /* if it is NULL, they are read again for each object */
	const char *sysroot;            /* may be NULL */
	/*
	 * Finds an object that is in no file, such as the vdso. May be NULL. False when memory runs
	 * out.
	 */
	bool (*ask_system)(const struct pebt_object *object, struct binary *binary);
	/* When a running process began, in ns since 1970, or 0 if there is none. It may be NULL. */
	uint64_t (*start_of_process)(pid_t pid);
};

/* Makes a search for the same binaries use what another has learnt of them. */
static inline void search_path_share(struct search_path *search, const struct search_path *other)
{
	search->matches = other->matches;
	search->folders = other->folders ? other->folders : search->folders;
}

/* What a file is checked against if the object has no build-id. */
struct evidence {
	uint64_t file_hash; /* if it is not 0, it alone decides */
	const known_branch_list *known_branches;
	struct provenance provenance;
	struct jit_files jit; /* for generated code */
};

/* Checks that the files given by name can be read, so that a typing mistake is not passed over. */
int search_path_check(const struct search_path *search, struct pebt_error *err);

/* Adds an object to `matches`, though its files may never be needed. `file_hash` may be 0. */
void search_path_match(const struct search_path *search, const struct pebt_object *object,
		       uint64_t file_hash);

/*
 * Opens the files of a binary that is zeroed, or has only its `code` and `path`. It stays empty if
 * no file is the right one. binary_read() comes next. False when memory runs out.
 */
bool binary_find(struct binary *binary, const struct pebt_object *object,
		 const struct search_path *search, struct evidence evidence);

/* Fetches files by build-id from the servers that the user has named in DEBUGINFOD_URLS. */

enum debuginfod_file {
	DEBUGINFOD_CODE,
	DEBUGINFOD_DEBUG
};

/* Gives the file's path in the client's cache, or NULL. */
const char *debuginfod_fetch(struct pebt_bytes build_id, enum debuginfod_file kind,
			     struct arena *arena);

#endif
