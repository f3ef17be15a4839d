/* SPDX-License-Identifier: MIT */
/* Runs pebt's commands with no new process, for tests that run very many. */
#ifndef TESTS_IN_PROCESS_H
#define TESTS_IN_PROCESS_H

#include "base/buffer.h"
#include "base/output.h"

/* Nameless files. A command line calls the first two IN and OUT. */
enum scratch_file {
	FILE_IN,
	FILE_OUT,
	FILE_RESULTS, /* what the last command printed */
	SCRATCH_FILE_COUNT
};

void scratch_file_write(enum scratch_file file, const void *data, size_t size);
void scratch_file_read(enum scratch_file file, struct buffer *bytes);

/* Empties the file, and opens it for writing. */
void scratch_file_open(enum scratch_file file, struct output *output);

/* Moves what the last command printed to OUT. */
void keep_results(void);

/* The line's words are parted by single spaces. Gives the exit status; messages are dropped. */
int run_pebt(const char *line);

#endif
