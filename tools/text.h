/* SPDX-License-Identifier: MIT */
/* Text from a trace may hold any bytes. These append it so that it stays text wherever it goes. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include "base/buffer.h"
#include "base/compiler.h"

/* For text that is the program's own. */
void put_plain(struct buffer *out, const char *text);
void put_format(struct buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Controls, direction overrides and bytes that are not UTF-8 become \xNN. */
void put_shown(struct buffer *out, const char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void put_json_string(struct buffer *out, const char *text);

/* As put_shown(), quoted if need be, and never read by a spreadsheet as a formula. */
void put_csv_field(struct buffer *out, const char *text);

void put_decimal(struct buffer *out, uint64_t value);
void put_signed(struct buffer *out, int64_t value);

/* With "0x". */
void put_hex(struct buffer *out, uint64_t value);

/* With commas between the thousands. */
void put_grouped(struct buffer *out, uint64_t value);

/* With the noun that suits the count. */
void put_count(struct buffer *out, uint64_t count, const char *one, const char *many);

#endif
