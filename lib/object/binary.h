/* SPDX-License-Identifier: MIT */
/* Finds the files that a recorded object was loaded from. A zeroed binary has none. */
#ifndef OBJECT_BINARY_H
#define OBJECT_BINARY_H

#include "base/notes.h"
#include "object/elf_file.h"

struct search_path {
	const char *const *binaries; /* tried first */
	size_t binary_count;
	const char *sysroot; /* may be NULL */
};

/* A branch that was recorded in an object, as file offsets. */
struct witness {
	uint64_t from, to;
	bool stays_inside; /* if not, `to` means nothing */
};

struct witnesses {
	const struct witness *items;
	size_t count;
};

struct binary {
	struct elf_file code;  /* closed if only a debug file was found */
	struct elf_file debug; /* closed if there is no separate one */
	const char *path;
	struct contents contents; /* segments and symbols */
};

/* Checks that the files given by name can be read, so that a typing mistake is not passed over. */
int search_path_check(const struct search_path *search, struct pebt_error *err);

/*
 * Leaves `binary` empty if no file is the right one, and notes why a likely one was not. An object
 * with no build-id is checked against `witnesses`. False when memory runs out.
 */
bool binary_find(struct binary *binary, const struct pebt_object *object,
		 const struct search_path *search, struct witnesses witnesses,
		 const struct notes *notes);

void binary_close(struct binary *binary);

/* What follows the last slash. */
const char *path_file_name(const char *path);

#endif
