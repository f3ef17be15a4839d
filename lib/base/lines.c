/* SPDX-License-Identifier: MIT */
#include "base/lines.h"
#include "base/error.h"
#include <inttypes.h>

int line_reader_next(struct line_reader *reader, struct word *line, struct pebt_error *err)
{
	struct input *input = reader->input;
	struct cursor bytes = { 0 };
	const uint8_t *feed = NULL;
	size_t size;

	for (size_t wanted = 1; !feed && wanted && bytes.size <= MAX_LINE_SIZE;
	     wanted = input->ended ? 0 : 2 * bytes.size) {
		int ret = input_peek(input, wanted, &bytes, err);

		if (ret < 0)
			return ret;
		feed = bytes.size ? memchr(bytes.data, '\n', bytes.size) : NULL;
	}
	*line = (struct word){ .text = (const char *)bytes.data,
			       .size = feed ? (size_t)(feed - bytes.data) : bytes.size };
	reader->number++;
	size = line->size;
	if (line->size && !feed)
		reader->unended = reader->number;
	input_consume(input, line->size + (feed != NULL));
	word_take_prefix(line, BYTE_ORDER_MARK);
	while (word_take_suffix(line, "\r"))
		continue;
	if (line->size && memchr(line->text, '\r', line->size))
		return error_set(err, PEBT_EFORMAT,
				 "%s: line %" PRIu64
				 " has a carriage return in it; lines must end in LF or CRLF",
				 input->name, reader->number);
	if (size > MAX_LINE_SIZE)
		return error_set(err, PEBT_ELIMIT, "%s: line %" PRIu64 " is longer than %d bytes",
				 input->name, reader->number, MAX_LINE_SIZE);
	return bytes.size > 0;
}
