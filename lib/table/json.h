/* SPDX-License-Identifier: MIT */
/* Writes JSON, and inserts the commas. Set `out`, and zero the rest. */
#ifndef TABLE_JSON_H
#define TABLE_JSON_H

#include "base/text.h"

struct json {
	struct buffer *out;
	bool needs_comma;
};

/* In all of these, `key` is NULL for an item of an array or for the outermost value. */

/* Starts a value that the caller then appends to `out`. */
void json_key(struct json *json, const char *key);

/*
 * `bracket` is { or [ to open, and } or ] to close. After the outermost value, call
 * json_end_line().
 */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_end_line(struct json *json);

/* Puts the next value on a new line. One must follow. */
void json_break_line(struct json *json);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_number(struct json *json, const char *key, uint64_t value);

/* It is null unless it is finite. */
void json_real(struct json *json, const char *key, double value);
void json_hex(struct json *json, const char *key, uint64_t value);

/* These give null for NULL, or for a value that is not known. */
void json_string(struct json *json, const char *key, const char *text);
void json_number_if(struct json *json, const char *key, bool known, uint64_t value);

/* As json_string(), of the text as put_shown() gives it, so that no name can reorder its line. */
void json_shown(struct json *json, const char *key, const char *text);

#endif
