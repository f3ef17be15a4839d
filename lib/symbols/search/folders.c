/* SPDX-License-Identifier: MIT */
#include "symbols/search/folders.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/words.h"
#include "base/workers.h"
#include "model/mappings.h"
#include "model/object_list.h"
#include "symbols/elf/elf_file.h"

#define STORE_NAME ".build-id"

enum {
	FILES_WORTH_A_THREAD = 256
};

struct listed_file {
	const char *path;
	bool is_elf;
	uint8_t build_id[PEBT_MAX_BUILD_ID];
	size_t build_id_size;
	uint64_t hash; /* 0 until it is needed */
};

struct listing {
	const char *folder;
	ARRAY(struct listed_file) files;
	ARRAY(const char *) stores;
};

struct folder_cache {
	pthread_mutex_t lock;
	ARRAY(struct listing) listings;
	struct arena arena;
};

struct folder_cache *folder_cache_create(void)
{
	struct folder_cache *cache = calloc(1, sizeof(*cache));

	if (cache)
		pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

void folder_cache_destroy(struct folder_cache *cache)
{
	if (!cache)
		return;
	array_each (listing, &cache->listings) {
		array_free(&listing->files);
		array_free(&listing->stores);
	}
	array_free(&cache->listings);
	arena_free(&cache->arena);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

bool path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_candidate(struct candidates *candidates, const char *path)
{
	candidates->arena.failed |= !path || !array_append(&candidates->paths, path);
}

void candidates_add_from_store(struct candidates *candidates, const char *store,
			       struct pebt_bytes build_id)
{
	/* perf pads a short build-id with zeros to 20 bytes, and these are the lengths in use. */
	static const size_t sizes[] = { PEBT_MAX_BUILD_ID, 16, 8 };
	/* In perf's cache, new versions have a folder where old ones have a link. */
	static const char *const endings[] = { "", ".debug", "/elf", "/vdso", "/debug" };

	for (size_t i = 0; store && i < COUNT_OF(sizes) && build_id.size > 1; i++) {
		struct pebt_bytes shorter = { .data = build_id.data,
					      .size = sizes[i] < build_id.size ? sizes[i]
									       : build_id.size };
		struct build_id_text id = build_id_text(shorter);

		if (!build_ids_match(shorter, build_id))
			return;
		if (i && shorter.size == build_id.size)
			continue;
		for (size_t ending = 0; ending < COUNT_OF(endings); ending++)
			add_candidate(candidates,
				      arena_printf(&candidates->arena, "%s/%.2s/%s%s", store,
						   id.text, id.text + 2, endings[ending]));
	}
}

void candidates_add_from_top(struct candidates *candidates, const char *folder,
			     struct pebt_bytes build_id)
{
	candidates_add_from_store(candidates, folder, build_id);
	candidates_add_from_store(
		candidates, arena_printf(&candidates->arena, "%s/" STORE_NAME, folder), build_id);
}

static bool is_store(const char *folder)
{
	struct word path = word_of(folder);

	word_take_suffix(&path, "/");
	return word_is(path, STORE_NAME) || word_take_suffix(&path, "/" STORE_NAME);
}

/* A link to a folder is not followed, since it may lead in a circle. */
static bool is_subfolder(const struct dirent *entry, const char *path)
{
	struct stat status;

	return entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN &&
					   lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* A folder that cannot be read is taken to be empty. False when memory runs out. */
static bool list_files(struct listing *listing, struct arena *arena)
{
	ARRAY(const char *) waiting = { 0 };
	bool ok = array_append(&waiting, listing->folder);

	while (ok && waiting.count) {
		const char *folder = waiting.items[--waiting.count];
		DIR *entries = is_store(folder) ? NULL : opendir(folder);

		ok = !is_store(folder) || array_append(&listing->stores, folder);
		for (const struct dirent *entry; ok && entries && (entry = readdir(entries));) {
			const char *path;

			if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
				continue;
			path = arena_printf(arena, "%s/%s", folder, entry->d_name);
			ok = path &&
			     (is_subfolder(entry, path)
				      ? array_append(&waiting, path)
				      : array_append(&listing->files,
						     ((struct listed_file){ .path = path })));
		}
		if (entries)
			closedir(entries);
	}
	array_free(&waiting);
	return ok;
}

/* Most of a build tree is such files, and opening them would take most of the time. */
static bool is_named_as_no_binary(const char *name)
{
	static const char *const suffixes[] = { "a",    "c",    "cc",  "class", "cmake", "cpp",
						"d",    "dwo",  "go",  "gz",    "h",     "hpp",
						"html", "java", "js",  "json",  "md",    "o",
						"png",  "py",   "pyc", "rlib",  "rmeta", "rs",
						"svg",  "ts",   "txt", "xml" };
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
		if (strcmp(dot + 1, suffixes[i]) == 0)
			return true;
	return false;
}

static bool identify_file(void *context, size_t number)
{
	struct listed_file *listed = &((struct listing *)context)->files.items[number];
	struct elf_file file;

	if (is_named_as_no_binary(path_file_name(listed->path)) ||
	    elf_file_open(&file, listed->path, NULL) < 0)
		return true;
	listed->is_elf = true;
	listed->build_id_size = file.build_id.size;
	if (file.build_id.size)
		memcpy(listed->build_id, file.build_id.data, file.build_id.size);
	elf_file_close(&file);
	return true;
}

static int compare_paths(const void *first, const void *second)
{
	const struct listed_file *a = first, *b = second;

	return strcmp(a->path, b->path);
}

/* NULL when memory runs out. */
static struct listing *listing_of(struct folder_cache *cache, const char *folder)
{
	struct listing *listing;

	array_each (known, &cache->listings)
		if (!cache->arena.failed && strcmp(known->folder, folder) == 0)
			return known;
	folder = arena_string(&cache->arena, folder);
	if (cache->arena.failed ||
	    !array_append(&cache->listings, ((struct listing){ .folder = folder })))
		return NULL;
	listing = &cache->listings.items[cache->listings.count - 1];
	cache->arena.failed |=
		!list_files(listing, &cache->arena) ||
		!run_in_parallel(threads_for(0, listing->files.count / FILES_WORTH_A_THREAD),
				 listing->files.count, identify_file, listing);
	array_filter(file, &listing->files, file->is_elf);
	array_sort(&listing->files, compare_paths);
	return cache->arena.failed ? NULL : listing;
}

static bool may_be_wanted(struct listed_file *listed, struct wanted_file wanted)
{
	struct elf_file file;

	if (wanted.build_id.size)
		return build_ids_match(wanted.build_id,
				       (struct pebt_bytes){ .data = listed->build_id,
							    .size = listed->build_id_size });
	if (strcmp(path_file_name(listed->path), wanted.name) == 0)
		return true;
	/* A hash takes all of a file, so those that a build-id would have named are spared. */
	if (!wanted.file_hash || listed->build_id_size)
		return false;
	if (!listed->hash && elf_file_open(&file, listed->path, NULL) == 0) {
		listed->hash = elf_file_hash(&file);
		elf_file_close(&file);
	}
	return listed->hash == wanted.file_hash;
}

static void add_from_cache(struct candidates *candidates, struct folder_cache *cache,
			   const char *folder, struct wanted_file wanted)
{
	struct listing *listing;

	pthread_mutex_lock(&cache->lock);
	listing = listing_of(cache, folder);
	candidates->arena.failed |= !listing;
	for (size_t i = 0; listing && i < listing->files.count; i++)
		if (may_be_wanted(&listing->files.items[i], wanted))
			add_candidate(candidates, arena_string(&candidates->arena,
							       listing->files.items[i].path));
	for (size_t i = 0; listing && i < listing->stores.count; i++)
		candidates_add_from_store(candidates, listing->stores.items[i], wanted.build_id);
	pthread_mutex_unlock(&cache->lock);
}

void candidates_add_from_folder(struct candidates *candidates, struct folder_cache *cache,
				const char *folder, struct wanted_file wanted)
{
	struct folder_cache *own = cache ? NULL : folder_cache_create();

	if (cache || own)
		add_from_cache(candidates, cache ? cache : own, folder, wanted);
	else
		candidates->arena.failed = true;
	folder_cache_destroy(own);
}

void candidates_free(struct candidates *candidates)
{
	array_free(&candidates->paths);
	arena_free(&candidates->arena);
}
