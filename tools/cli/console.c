/* SPDX-License-Identifier: MIT */
#include "cli/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	MAX_MESSAGE_SIZE = 4096,
};

static bool quiet;
static struct sink standard_output;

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

/* One cause may show in many objects, and is said once. Notes come from any thread. */
static void show_note(void *context, const char *text)
{
	static char last[MAX_MESSAGE_SIZE];

	(void)context;
	flockfile(stderr);
	if (!quiet && strcmp(text, last) != 0)
		say(text);
	snprintf(last, sizeof(last), "%s", text);
	funlockfile(stderr);
}

const struct notes console_notes = { .show = show_note };

void console_set_quiet(void)
{
	quiet = true;
}

int fail(const char *format, ...)
{
	char text[MAX_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	say(text);
	return STATUS_FAILURE;
}

int fail_for_memory(void)
{
	return fail("out of memory");
}

int fail_with(const struct pebt_error *err)
{
	return fail("%s", err->text);
}

/*
 * A recorded command shares the terminal, so the cursor and the text to its left are
 * not disturbed.
 */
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

static bool allows_colour(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

struct sink *results(void)
{
	struct sink *sink = &standard_output;

	if (!sink->output.name) {
		output_open(&sink->output, "-", NULL);
		sink->is_terminal = isatty(STDOUT_FILENO);
		sink->may_have_colour = sink->is_terminal && allows_colour();
	}
	return sink;
}

size_t results_width(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int results_finish(int status)
{
	struct pebt_error err;
	int ret = sink_flush(results(), &err);

	sink_close(&standard_output);
	standard_output = (struct sink){ 0 };
	return ret < 0 ? fail_with(&err) : status;
}
