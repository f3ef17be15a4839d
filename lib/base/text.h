/* SPDX-License-Identifier: MIT */
/*
 * Appends text to a buffer. Text from a trace may hold any bytes, so there is a function to escape
 * it for each output format.
 */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/numbers.h"

/* For pebt's own text, which needs no escaping. */
void put_plain(struct buffer *out, const char *text);
void put_format(struct buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Controls, direction overrides and bytes that are not UTF-8 become \xNN. */
void put_shown(struct buffer *out, const char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void put_json_string(struct buffer *out, const char *text);

/* As put_shown(), quoted if need be, and never read by a spreadsheet as a formula. */
void put_csv_field(struct buffer *out, const char *text);

/* As put_shown(), and with no meaning in Markdown, not even as a link or a mention. */
void put_markdown_text(struct buffer *out, const char *text);

/* As put_shown(), as code in a Markdown table or paragraph. */
void put_markdown_code(struct buffer *out, const char *text);

/* As put_shown(), quoted if a shell would not take it as one word. */
void put_shell_word(struct buffer *out, const char *text);

void put_decimal(struct buffer *out, uint64_t value);
void put_signed(struct buffer *out, int64_t value);

/* Writes at most 16 digits and no "0x", and gives their end. */
static inline uint8_t *store_hex(uint8_t *to, uint64_t value)
{
	uint8_t *end = to + (bit_length(value | 1) + 3) / 4;

	for (uint8_t *digit = end; digit > to; value >>= 4)
		*--digit = (uint8_t) "0123456789abcdef"[value & 15];
	return end;
}

/* With "0x", and without. */
void put_hex(struct buffer *out, uint64_t value);
void put_bare_hex(struct buffer *out, uint64_t value);

/* With commas between the thousands. */
void put_grouped(struct buffer *out, uint64_t value);

/* With the noun that suits the count. */
void put_count(struct buffer *out, uint64_t count, const char *one, const char *many);

#endif
