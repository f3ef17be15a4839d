/* SPDX-License-Identifier: MIT */
/* Writes a record's named fields as a line of JSON or as `name=value` text. */
#ifndef RENDER_TEXT_FIELDS_H
#define RENDER_TEXT_FIELDS_H

#include "table/json.h"

struct fields {
	struct json json;
	bool as_json;
};

void fields_begin(struct fields *fields, const char *type);
void fields_end(struct fields *fields);

/* A list's items each get a line of their own in text. */
void fields_begin_list(struct fields *fields, const char *name);
void fields_begin_item(struct fields *fields, const char *label);
void fields_end_item(struct fields *fields);
void fields_end_list(struct fields *fields);

/* An unknown value is null in JSON, and left out of text. */
void field_number(struct fields *fields, const char *name, bool known, uint64_t value);
void field_signed(struct fields *fields, const char *name, bool known, int64_t value);
void field_hex(struct fields *fields, const char *name, bool known, uint64_t value);
void field_seconds(struct fields *fields, const char *name, bool known, uint64_t ns);
void field_bool(struct fields *fields, const char *name, bool known, bool value);
void field_text(struct fields *fields, const char *name, const char *text);

#endif
