/* SPDX-License-Identifier: MIT */
/* Writing a file so that it is either complete or absent; and scratch files. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <pebt/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

#define EARLIER_SUFFIX ".old"

struct output {
	const char *name; /* for messages */
	int fd;
	bool owns_fd;
	uint64_t offset;
	const char *destination; /* where output_commit() puts the file; NULL if written directly */
	const char *temporary;   /* its name until then; NULL while it has none */
	struct arena names;
};

/*
 * Opens a file that appears at `path` on output_commit(). "-" is standard output; that, a pipe or
 * a device is written directly. The file is for its owner alone, unless output_share() is called.
 * On failure there is nothing to close.
 */
int output_open(struct output *output, const char *path, struct pebt_error *err);

/* Writes at `path` itself, so that a crash keeps what was written. An old file becomes PATH.old. */
int output_open_in_place(struct output *output, const char *path, struct pebt_error *err);

/*
 * The widest permissions that give no one access to the output who lacks access to `input` ("-" for
 * standard input).
 */
mode_t output_mode_allowed_by(const struct output *output, const char *input);

/*
 * Grants these permissions to a new file's group and others, but no more than a file that it
 * replaces had.
 */
void output_share(struct output *output, mode_t mode);

/* Restricts a regular file to its owner, even if it is standard output. */
void output_make_private(struct output *output);

/* Takes over `fd`, even on failure. */
int output_adopt(struct output *output, int fd, const char *name, struct pebt_error *err);

int output_write(struct output *output, const void *data, size_t size, struct pebt_error *err);

/* For an output that has a `destination`: writes over bytes that are there. */
int output_rewrite(struct output *output, uint64_t offset, const void *data, size_t size,
		   struct pebt_error *err);
int output_commit(struct output *output, struct pebt_error *err);

/* Discards a file that was not committed. Does nothing to a zeroed or closed output. */
void output_close(struct output *output);

/* A nameless scratch file, for data that must be read twice. Zeroed, it is made on first use. */
struct spool {
	int fd;
	bool is_open;
};

/* Opens an output that appends to it, and whose `offset` is the place in the file. */
int spool_append(struct spool *spool, struct output *output, struct pebt_error *err);

void spool_close(struct spool *spool);

#endif
