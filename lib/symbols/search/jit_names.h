/* SPDX-License-Identifier: MIT */
/* Finds the names of the code that a process generated, and remembers where they are. */
#ifndef SYMBOLS_SEARCH_JIT_NAMES_H
#define SYMBOLS_SEARCH_JIT_NAMES_H

#include "base/key_table.h"
#include "model/provenance.h"
#include "symbols/search/binary.h"

/* Where a process's files are, as far as that is known. */
struct jit_files {
	const char *dump;
	const char *contained_map; /* if it is in a container; else it is /tmp/perf-PID.map */
	bool was_asked;            /* whether it is in one */
};

struct jit_search {
	const char *root, *pid;
	struct jit_files files;
	struct provenance
		lifetime; /* a file that was last written outside it is another process's */
};

/*
 * Sets the binary's `jit` and `contents`, and its remark if a file cannot be used. False when
 * memory runs out.
 */
bool jit_names_read(struct binary *binary, const struct jit_search *search);

/* Tells how the common runtimes are made to name their code. */
#define JIT_NAMES_ADVICE                                                                           \
	"a JIT compiler must be asked for them: node --perf-basic-prof (--perf-prof adds lines), " \
	"java "                                                                                    \
	"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, DOTNET_PerfMapEnabled=1, or "      \
	"python -X perf"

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

/* The lender must outlive it. False when memory runs out. */
bool jit_registry_borrow(struct jit_registry *empty, const struct jit_registry *lender);

void jit_registry_free(struct jit_registry *registry);

#endif
