/* SPDX-License-Identifier: MIT */
#include "table/wrapping.h"

#include "base/text.h"
#include "table/widths.h"

/* The size of its spaces and of any "- " or "1. " after them. */
static size_t margin_size(struct word line)
{
	struct word rest = word_after(line, word_span(line, " "));
	struct word numbered = word_after(rest, word_span(rest, "0123456789"));

	if (numbered.size < rest.size && word_take_prefix(&numbered, ". "))
		rest = numbered;
	else
		word_take_prefix(&rest, "- ");
	return line.size - rest.size;
}

static size_t hanging_indent(struct word line, size_t width)
{
	struct word start = start_within(line, width - LEAST_WRAPPED_WIDTH);
	size_t margin = min_u64(margin_size(line), start.size);

	for (; start.size > margin + 2; start.size--)
		if (memcmp(start.text + start.size - 2, "  ", 2) == 0 &&
		    line.text[start.size] != ' ')
			return width_of(start);
	return margin;
}

/* A word is broken only if it is longer than a whole line. */
static struct word words_within(struct word line, size_t width)
{
	size_t first = word_span(line, " "), most = start_within(line, width).size, size = most;

	while (size > first && size < line.size && line.text[size] != ' ')
		size--;
	while (size > first && line.text[size - 1] == ' ')
		size--;
	return (struct word){ .text = line.text, .size = size > first ? size : most };
}

static void put_wrapped(struct buffer *out, struct word line, size_t width)
{
	struct word command = word_trim(line);
	size_t indent;

	if (width < LEAST_WRAPPED_WIDTH || width_of(line) <= width ||
	    word_take_prefix(&command, "$ ")) {
		buffer_put(out, line.text, line.size);
		return;
	}
	indent = hanging_indent(line, width);
	for (size_t margin = 0; line.size;) {
		struct word words = words_within(line, width - margin), rest;

		put_format(out, "%*s%.*s", (int)margin, "", WORD(words));
		rest = line = word_trim(word_after(line, words.size));
		put_plain(out, line.size ? "\n" : "");
		margin = min_u64(indent, width - min_u64(width, width_of(word_next(&rest))));
	}
}

void wrap_lines(struct buffer *text, size_t width)
{
	struct buffer wrapped = { .failed = text->failed };

	for (struct word rest = { .text = (const char *)text->data, .size = text->size };
	     rest.size;) {
		put_wrapped(&wrapped, word_split(&rest, '\n'), width);
		put_plain(&wrapped, rest.text ? "\n" : "");
	}
	buffer_free(text);
	*text = wrapped;
}
