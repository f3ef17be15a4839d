/* SPDX-License-Identifier: MIT */
#include "console.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	WRITE_SIZE = 1 << 16,
	MAX_MESSAGE_SIZE = 4096,
};

static bool quiet, results_are_held;
static struct string_table *kept_notes;
static struct buffer pending_results;
static int write_error;

static void say(const char *text)
{
	struct buffer line = { 0 };

	put_plain(&line, "pebt: ");
	put_shown(&line, text);
	put_plain(&line, "\n");
	if (line.failed)
		fputs("pebt: out of memory\n", stderr);
	else
		fwrite(line.data, 1, line.size, stderr);
	buffer_free(&line);
}

static bool is_new(const char *text)
{
	size_t count = kept_notes ? kept_notes->strings.count : 0;

	return !kept_notes || string_table_add(kept_notes, text) >= count;
}

static void show_note(void *context, const char *text)
{
	(void)context;
	if (is_new(text) && !quiet)
		say(text);
}

const struct notes console_notes = { .show = show_note };

void console_set_quiet(void)
{
	quiet = true;
}

void console_keep_notes(struct string_table *said)
{
	kept_notes = said;
}

static __attribute__((format(printf, 2, 0))) void show_failure(bool is_note, const char *format,
							       va_list arguments)
{
	char text[MAX_MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), format, arguments);
	if (is_note)
		show_note(NULL, text);
	else if (is_new(text))
		say(text);
}

int fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	show_failure(false, format, arguments);
	va_end(arguments);
	return STATUS_FAILURE;
}

int fail_empty(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	show_failure(kept_notes, format, arguments);
	va_end(arguments);
	return kept_notes ? STATUS_EMPTY : STATUS_FAILURE;
}

int fail_with(const struct pebt_error *err)
{
	return fail("%s", err->text);
}

/* A recorded command shares the terminal, so the cursor and what is left of it are not touched. */
void console_status(const char *text)
{
	static int shown_width;
	const char *terminal = getenv("TERM");
	int width = text ? (int)strlen(text) : 0, room = width > shown_width ? width : shown_width;

	if (quiet || !room || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
	    (terminal && strcmp(terminal, "dumb") == 0))
		return;
	fprintf(stderr, "\0337\033[999C\033[%dD%*s\0338", room, room, text ? text : "");
	shown_width = width;
}

struct buffer *results(void)
{
	return &pending_results;
}

static void write_results(void)
{
	struct buffer *out = &pending_results;

	if (out->failed)
		write_error = ENOMEM;
	if (!write_error && out->size &&
	    (fwrite(out->data, 1, out->size, stdout) < out->size || fflush(stdout)))
		write_error = errno;
	buffer_clear(out);
}

void results_hold(bool are_held)
{
	results_are_held = are_held;
}

bool results_pass_on(void)
{
	if (!results_are_held && (pending_results.size >= WRITE_SIZE || pending_results.failed))
		write_results();
	return !write_error;
}

int results_finish(int status)
{
	write_results();
	buffer_free(&pending_results);
	return write_error ? fail("standard output: cannot write: %s", strerror(write_error))
			   : status;
}

bool results_go_to_terminal(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = isatty(STDOUT_FILENO);
	return answer;
}

bool results_may_have_colour(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return results_go_to_terminal() && !(refusal && *refusal) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}
