/* SPDX-License-Identifier: MIT */
/* Where the tools' words go: results to standard output, all else to standard error. */
#ifndef TOOLS_CONSOLE_H
#define TOOLS_CONSOLE_H

#include <pebt/error.h>

#include "base/notes.h"
#include "base/string_table.h"
#include "base/text.h"

enum exit_status {
	STATUS_SUCCESS = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_DAMAGED = 3,
	STATUS_REGRESSED = 4,
	STATUS_BLIND = 5,
	STATUS_RECORD_FAILURE = 125,
	STATUS_EMPTY = 256, /* no exit status: see fail_empty() */
};

/* Shows notes, unless console_set_quiet() was called. Any thread may use it. */
extern const struct notes console_notes;

void console_set_quiet(void);

/* From now on, each note and failure is kept in `said` too, and shown only once. NULL ends that. */
void console_keep_notes(struct string_table *said);

/* These print whether it is quiet or not, and give STATUS_FAILURE. */
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_with(const struct pebt_error *err);

/* Fails for want of anything to show. While notes are kept, it is one, and gives STATUS_EMPTY. */
int fail_empty(const char *format, ...) PRINTF_LIKE(1);

/* Shows a line at the right of a terminal, until the next call. NULL takes it away. */
void console_status(const char *text);

/* The results so far. Append to it, and call results_pass_on() now and then. */
struct buffer *results(void);

/* While they are held, results_pass_on() writes nothing, and the caller may take them. */
void results_hold(bool are_held);

/* Writes the results if there are enough. False once writing has failed. */
bool results_pass_on(void);

/* Writes the rest, and gives `status`, or STATUS_FAILURE if any result was lost. */
int results_finish(int status);

bool results_go_to_terminal(void);
bool results_may_have_colour(void);

#endif
