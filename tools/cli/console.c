/* SPDX-License-Identifier: MIT */
#include "cli/console.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/string_table.h"
#include "table/wrapping.h"

enum {
	MAX_MESSAGE_SIZE = 4096,
};

static bool quiet;
static struct sink standard_output;

/* A result that people read as a whole. */
static struct screen {
	bool is_begun;
	size_t width, columns_left_out;
	struct string_table notes;
} screen;

static void say(const char *text)
{
	struct buffer line = { 0 };

	put_plain(&line, "pebt: ");
	put_shown(&line, text);
	put_plain(&line, "\n");
	if (screen.width && isatty(STDERR_FILENO))
		wrap_lines(&line, screen.width);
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
	if (!quiet && strcmp(text, last) != 0 &&
	    !(screen.is_begun && string_table_add(&screen.notes, text) != KEY_NONE))
		say(text);
	snprintf(last, sizeof(last), "%s", text);
	funlockfile(stderr);
}

/* All that was left out shares the last line. */
static void say_held_notes(void)
{
	static const char lead[] = "left out ";
	struct buffer left_out = { 0 };

	if (screen.columns_left_out && !quiet) {
		put_plain(&left_out, lead);
		put_count(&left_out, screen.columns_left_out, "column", "columns");
		put_plain(&left_out, ", which `| cat` shows");
	}
	array_each (text, &screen.notes.strings) {
		if (strncmp(*text, lead, strlen(lead)) != 0)
			say(*text);
		else
			put_format(&left_out, "%s%s", left_out.size ? "; also " : lead,
				   *text + strlen(lead));
	}
	if (left_out.size || left_out.failed)
		say(left_out.failed ? "out of memory" : buffer_text(&left_out));
	buffer_free(&left_out);
	string_table_free(&screen.notes);
	screen.notes = (struct string_table){ 0 };
	screen.columns_left_out = 0;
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
	say_held_notes();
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

/* A reader that has seen enough, such as `head`, must not cost the notes that follow. */
static void defer_broken_pipe(int how)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	pthread_sigmask(how, &signals, NULL);
}

struct document results_begin_screen(bool must_fit)
{
	struct winsize size;

	if (!screen.is_begun && must_fit && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
		screen.width = size.ws_col;
		results()->holders += screen.width > 0;
	}
	screen.is_begun = true;
	defer_broken_pipe(SIG_BLOCK);
	return (struct document){ .sink = results(),
				  .format = FORMAT_TEXT,
				  .width = screen.width,
				  .columns_left_out = &screen.columns_left_out };
}

int results_finish(int status)
{
	struct pebt_error err;
	int ret;

	if (screen.width)
		wrap_lines(&results()->bytes, screen.width);
	ret = sink_flush(results(), &err);
	sink_close(&standard_output);
	standard_output = (struct sink){ 0 };
	say_held_notes();
	if (screen.is_begun)
		defer_broken_pipe(SIG_UNBLOCK);
	screen = (struct screen){ 0 };
	return ret < 0 ? fail_with(&err) : status;
}
