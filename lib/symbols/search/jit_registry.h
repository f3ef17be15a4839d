/* SPDX-License-Identifier: MIT */
/* Remembers where each process names the code that it generates. */
#ifndef SYMBOLS_SEARCH_JIT_REGISTRY_H
#define SYMBOLS_SEARCH_JIT_REGISTRY_H

#include "base/key_table.h"
#include "symbols/search/jit_names.h"

/* Zeroed, it is empty. Its paths live as long as it does. Check its arena for lack of memory. */
struct jit_registry {
	struct key_table pids;
	ARRAY(struct jit_files) files;
	ARRAY(int) held;
	struct arena arena;
};

/* Gives a process's files, for the caller to fill in, or NULL. */
struct jit_files *jit_registry_entry(struct jit_registry *registry, int32_t pid);

/* If a recorded path is a jitdump's, notes it for the pid that its name has. */
void jit_registry_offer(struct jit_registry *registry, const char *path);

/*
 * Takes over a descriptor, and gives a path that leads through it, even once its file is deleted or
 * its container is gone. `rest` is appended. NULL for a descriptor of -1.
 */
const char *jit_registry_hold(struct jit_registry *registry, int fd, const char *rest);

/* What is known for the process whose anonymous code an object is. */
struct jit_files jit_registry_files(const struct jit_registry *registry,
				    const struct pebt_object *object);

void jit_registry_free(struct jit_registry *registry);

#endif
