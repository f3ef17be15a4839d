/* SPDX-License-Identifier: MIT */
/* The tools' output: results go to standard output, and everything else to standard error. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <pebt/error.h>

#include "base/notes.h"
#include "base/sink.h"
#include "base/text.h"
#include "table/document.h"

enum exit_status {
	STATUS_SUCCESS = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_DAMAGED = 3,
	STATUS_REGRESSED = 4,
	STATUS_BLIND = 5,
	STATUS_RECORD_FAILURE = 125,
};

/* Shows notes, unless console_set_quiet() was called. Any thread may use it. */
extern const struct notes console_notes;

void console_set_quiet(void);

/* These print even with --quiet, and return STATUS_FAILURE. */
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_with(const struct pebt_error *err);
int fail_for_memory(void);

/* Shows a line at the right of a terminal, until the next call. NULL takes it away. */
void console_status(const char *text);

/* Standard output. */
struct sink *results(void);

/*
 * Begins a text that people read as a whole. Notes then wait until it has been written. If it
 * `must_fit` and goes to a terminal, its tables and its other lines are made to.
 */
struct document results_begin_screen(bool must_fit);

/* Writes the rest, and gives `status`, or STATUS_FAILURE if any result was lost. */
int results_finish(int status);

#endif
