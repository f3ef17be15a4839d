/* SPDX-License-Identifier: MIT */
/* Asks another program. */
#ifndef CAPTURE_SYSTEM_COMMAND_OUTPUT_H
#define CAPTURE_SYSTEM_COMMAND_OUTPUT_H

#include "base/buffer.h"
#include "base/words.h"

/* The start of what a command prints. Its status is lost where SIGCHLD is ignored. */
struct word command_output(const char *const *argv, size_t most, struct buffer *storage);

#endif
