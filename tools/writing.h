/* SPDX-License-Identifier: MIT */
/* What the commands that write traces share. */
#ifndef TOOLS_WRITING_H
#define TOOLS_WRITING_H

#include "format/writer.h"
#include "options.h"

const char *output_path_from(const struct options *options);
struct pebt_writer_options writer_options_from(const struct options *options);

/* Refuses a terminal, and a file that is also open as `input_fd`, which may be -1. */
int check_output_path(const char *path, int input_fd, struct pebt_error *err);

/* Says how much a finished writer wrote. */
void note_written(const struct pebt_writer *writer, const char *path);

#endif
