/* SPDX-License-Identifier: MIT */
/* A recording moves aside the file that has its name, and replaces the one before that. */
#ifndef CAPTURE_RECORDER_OUTPUT_GUARD_H
#define CAPTURE_RECORDER_OUTPUT_GUARD_H

#include <pebt/error.h>

/*
 * Fails if `path` or `path`.old is no trace, or is named by the command, whose file is `program`.
 */
int output_guard_check(const char *path, const char *program, char *const *argv,
		       struct pebt_error *err);

#endif
