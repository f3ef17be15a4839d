/* SPDX-License-Identifier: MIT */
#include "base/lines.h"

#include <inttypes.h>

#include "base/error.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Gives the size of the first line, which is all of the bytes if they hold no line end. */
static size_t line_size(struct cursor bytes)
{
	const uint8_t *feed = memchr(bytes.data, '\n', bytes.size);
	size_t size = feed ? (size_t)(feed - bytes.data) : bytes.size;
	const uint8_t *carriage_return = memchr(bytes.data, '\r', size);

	return carriage_return ? (size_t)(carriage_return - bytes.data) : size;
}

/* Web pages indent with these. */
static struct word with_plain_spaces(struct word line, struct buffer *storage)
{
	if (!memchr(line.text, *NO_BREAK_SPACE, line.size))
		return line;
	buffer_clear(storage);
	while (line.size) {
		bool is_space = word_take_prefix(&line, NO_BREAK_SPACE);

		buffer_put(storage, is_space ? " " : line.text, 1);
		line = word_after(line, !is_space);
	}
	return (struct word){ (const char *)storage->data, storage->size };
}

int line_reader_next(struct line_reader *reader, struct word *line, struct pebt_error *err)
{
	struct input *input = reader->input;
	struct cursor bytes = { 0 };
	struct word rest;
	size_t size = 0;

	/* A line end may have three bytes, where a program has added a CR to one that had it. */
	for (size_t wanted = 4;
	     size + 3 > bytes.size && wanted > bytes.size && size <= MAX_LINE_SIZE;) {
		int ret = input_peek(input, wanted, &bytes, err);

		if (ret < 0)
			return ret;
		size = line_size(bytes);
		wanted = input->ended ? 0 : 2 * bytes.size;
	}
	reader->number++;
	if (size > MAX_LINE_SIZE)
		return error_set(err, PEBT_ELIMIT, "%s: line %" PRIu64 " is longer than %d bytes",
				 input->name, reader->number, MAX_LINE_SIZE);
	*line = (struct word){ (const char *)bytes.data, size };
	rest = (struct word){ line->text + size, bytes.size - size };
	if (size && !rest.size)
		reader->unended = reader->number;
	if (!word_take_prefix(&rest, "\r\r\n") && !word_take_prefix(&rest, "\r\n"))
		rest = word_after(rest, rest.size > 0);
	input_consume(input, bytes.size - rest.size);
	word_take_prefix(line, BYTE_ORDER_MARK);
	*line = with_plain_spaces(*line, &reader->cleaned);
	return reader->cleaned.failed ? error_no_memory(err) : bytes.size > 0;
}

void line_reader_free(struct line_reader *reader)
{
	buffer_free(&reader->cleaned);
}
