/* SPDX-License-Identifier: MIT */

#include "render/text/fields.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"

void fields_begin(struct fields *fields, const char *type)
{
	if (!fields->as_json) {
		put_plain(fields->json.out, type);
		return;
	}
	json_open(&fields->json, NULL, '{');
	json_string(&fields->json, "type", type);
}

void fields_end(struct fields *fields)
{
	fields_end_item(fields);
	json_end_line(&fields->json);
}

void fields_begin_list(struct fields *fields, const char *name)
{
	if (fields->as_json)
		json_open(&fields->json, name, '[');
}

void fields_begin_item(struct fields *fields, const char *label)
{
	if (fields->as_json) {
		json_open(&fields->json, NULL, '{');
		return;
	}
	put_plain(fields->json.out, "\n  ");
	put_plain(fields->json.out, label);
}

void fields_end_item(struct fields *fields)
{
	if (fields->as_json)
		json_close(&fields->json, '}');
}

void fields_end_list(struct fields *fields)
{
	if (fields->as_json)
		json_close(&fields->json, ']');
}

/* Gives whether the value should follow. */
static bool begin_field(struct fields *fields, const char *name, bool known)
{
	if (fields->as_json) {
		(known ? json_key : json_null)(&fields->json, name);
	} else if (known) {
		put_plain(fields->json.out, " ");
		put_plain(fields->json.out, name);
		put_plain(fields->json.out, "=");
	}
	return known;
}

void field_number(struct fields *fields, const char *name, bool known, uint64_t value)
{
	if (begin_field(fields, name, known))
		put_decimal(fields->json.out, value);
}

void field_signed(struct fields *fields, const char *name, bool known, int64_t value)
{
	if (begin_field(fields, name, known))
		put_signed(fields->json.out, value);
}

void field_hex(struct fields *fields, const char *name, bool known, uint64_t value)
{
	if (fields->as_json && known)
		json_hex(&fields->json, name, value);
	else if (begin_field(fields, name, known))
		put_hex(fields->json.out, value);
}

void field_seconds(struct fields *fields, const char *name, bool known, uint64_t ns)
{
	if (begin_field(fields, name, known))
		put_format(fields->json.out, "%" PRIu64 ".%09" PRIu64, ns / NS_PER_SECOND,
			   ns % NS_PER_SECOND);
}

void field_bool(struct fields *fields, const char *name, bool known, bool value)
{
	if (begin_field(fields, name, known))
		put_plain(fields->json.out, value ? "true" : "false");
}

void field_text(struct fields *fields, const char *name, const char *text)
{
	if (!begin_field(fields, name, text) || !text)
		return;
	if (fields->as_json || !*text || strpbrk(text, " \"\\"))
		put_json_string(fields->json.out, text);
	else
		put_shown(fields->json.out, text);
}
