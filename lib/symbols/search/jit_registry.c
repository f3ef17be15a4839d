/* SPDX-License-Identifier: MIT */
/* Remembers where each process names the code that it generates. */
#include "symbols/search/jit_names.h"

#include <unistd.h>

#include "base/words.h"
#include "symbols/jit/jit_formats.h"

struct jit_files *jit_registry_entry(struct jit_registry *registry, int32_t pid)
{
	const uint64_t key[] = { (uint32_t)pid };
	uint32_t number = key_table_add(&registry->pids, &key);

	registry->arena.failed |= number == KEY_NONE || !array_extend(&registry->files, number + 1);
	return registry->arena.failed ? NULL : &registry->files.items[number];
}

void jit_registry_offer(struct jit_registry *registry, const char *path)
{
	struct jit_files *files =
		jitdump_pid(path) ? jit_registry_entry(registry, jitdump_pid(path)) : NULL;

	if (files)
		files->dump = arena_string(&registry->arena, path);
}

const char *jit_registry_hold(struct jit_registry *registry, int fd, const char *rest)
{
	if (fd < 0)
		return NULL;
	if (array_append(&registry->held, fd))
		return arena_printf(&registry->arena, "/proc/self/fd/%d%s", fd, rest);
	registry->arena.failed = true;
	close(fd);
	return NULL;
}

struct jit_files jit_registry_files(const struct jit_registry *registry,
				    const struct pebt_object *object)
{
	uint64_t pid[1];
	uint32_t number = object->anchor && word_to_number(word_of(object->anchor), pid)
				  ? key_table_find(&registry->pids, &pid)
				  : KEY_NONE;

	return number < registry->files.count ? registry->files.items[number]
					      : (struct jit_files){ 0 };
}

bool jit_registry_borrow(struct jit_registry *empty, const struct jit_registry *lender)
{
	return key_table_copy(&empty->pids, &lender->pids) &&
	       array_append_all(&empty->files, &lender->files);
}

void jit_registry_free(struct jit_registry *registry)
{
	array_each (fd, &registry->held)
		close(*fd);
	array_free(&registry->held);
	array_free(&registry->files);
	key_table_free(&registry->pids);
	arena_free(&registry->arena);
}
