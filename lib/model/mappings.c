/* SPDX-License-Identifier: MIT */
#include "model/mappings.h"

#include <string.h>

#include "base/compiler.h"
#include "base/numbers.h"
#include "base/words.h"
#include <ctype.h>

bool object_set_path(struct pebt_object *object, const char *path)
{
	const size_t length = strlen(KERNEL_PATH);
	bool is_kernel = strncmp(path, KERNEL_PATH, length) == 0;

	object->path = is_kernel ? KERNEL_PATH : path;
	object->anchor = is_kernel && path[length] ? path + length : NULL;
	return is_kernel;
}

static bool starts_with_any(const char *path, const char *const *starts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strncmp(path, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

bool path_is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/anon_hugepage", "/dev/zero", "/SYSV",
						"[anon",  "[heap]",         "[stack" };

	return !*path || starts_with_any(path, prefixes, COUNT_OF(prefixes));
}

bool path_is_shared_memory(const char *path)
{
	struct word name = word_of(path);

	return word_take_prefix(&name, "/memfd:") ||
	       (word_take_prefix(&name, "/dev/shm/") && word_take_suffix(&name, " (deleted)"));
}

bool path_is_system_calls(const char *path)
{
	return strcmp(path, SYSTEM_CALLS_PATH) == 0;
}

bool object_is_anonymous(const struct pebt_object *object)
{
	return path_is_anonymous(object->path) ||
	       (object->anchor && isdigit((unsigned char)*object->anchor));
}

/*
 * The record's offset is the run-time address of the anchor symbol. Counting from there removes the
 * KASLR slide. Old versions of perf start the mapping at 0, and let its length wrap around.
 */
static void place_kernel(struct pebt_mapping *mapping, bool anchored)
{
	uint64_t anchor = anchored ? mapping->offset : 0;
	uint64_t end = saturating_add(mapping->start, mapping->length);
	uint64_t lowest = anchor || mapping->start >= UINT32_MAX / 4 ? anchor : KERNEL_HALF;

	mapping->start = max_u64(mapping->start, lowest);
	mapping->length = end > mapping->start ? end - mapping->start : 0;
	mapping->offset = mapping->start - anchor;
	if (!anchor)
		mapping->flags |= PEBT_MAPPING_ANONYMOUS;
}

struct pebt_mapping mapping_from_draft(const struct sideband_draft *draft)
{
	const struct pebt_sideband *record = &draft->record;
	struct pebt_mapping mapping = { .start = record->start,
					.length = record->length,
					.offset = record->offset,
					.object = record->object,
					.flags = record->flags & PEBT_SIDEBAND_KERNEL
							 ? PEBT_MAPPING_KERNEL
							 : 0 };

	if (strcmp(draft->object.path, KERNEL_PATH) == 0) {
		place_kernel(&mapping, draft->object.anchor);
	} else if (record->flags & PEBT_SIDEBAND_KERNEL && !record->start) {
		/* kptr_restrict hid the module's address, so it may seem to cover all memory. */
		mapping.length = 0;
	} else if (object_is_anonymous(&draft->object)) {
		mapping.flags |= PEBT_MAPPING_ANONYMOUS;
		mapping.offset = mapping.start;
	} else if (strcmp(draft->object.path, VDSO_PATH) == 0) {
		/* Old kernels give its address as its offset. */
		mapping.offset = 0;
	}
	return mapping;
}

size_t library_name_length(const char *file_name)
{
	for (const char *at = file_name; (at = strstr(at, ".so"));) {
		at += strlen(".so");
		if (!*at || *at == '.' || *at == ' ')
			return (size_t)(at - file_name);
	}
	return 0;
}

bool path_is_program(const char *path)
{
	const char *name = path_file_name(path), *module = strstr(name, ".ko");

	return *path != '[' && !path_is_anonymous(path) && !library_name_length(name) &&
	       !(module && strchr(".", module[strlen(".ko")]));
}

bool path_is_system_library(const char *path)
{
	static const char *const folders[] = { "/lib/",     "/lib32/",     "/lib64/",
					       "/usr/lib/", "/usr/lib32/", "/usr/lib64/" };
	/* These are the system's wherever they lie, as in a redacted trace, which has no folders.
	 */
	static const char *const runtimes[] = { "ld-2.",   "ld-linux",   "ld-musl",
						"libc-2.", "libc.so",    "libgcc_s.so",
						"libm.so", "libpthread", "libstdc++.so" };
	const char *name = path_file_name(path);

	if (starts_with_any(path, folders, COUNT_OF(folders)) ||
	    starts_with_any(name, runtimes, COUNT_OF(runtimes)))
		return library_name_length(name);
	return strcmp(path, VDSO_PATH) == 0;
}

bool path_is_system_source(const char *path)
{
	static const char *const starts[] = { "/usr/include/",  "/usr/lib/",
					      "/usr/lib64/",    "/usr/bin/../",
					      "/usr/share/",    "/usr/local/include/",
					      "/usr/local/go/", "/usr/src/rustc-",
					      "/rustc/",        "/rust/deps/" };
	static const char *const parts[] = { "/include/c++/", "/sysroot/usr/include/",
					     "/.cargo/registry/", "/rustlib/src/", "/pkg/mod/" };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(path, parts[i]))
			return true;
	return starts_with_any(path, starts, COUNT_OF(starts));
}

const char *path_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
