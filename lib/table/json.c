/* SPDX-License-Identifier: MIT */

#include "table/json.h"

#include <math.h>

void json_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		buffer_put(json->out, ",", 1);
	json->needs_comma = true;
	if (!key)
		return;
	buffer_put(json->out, "\"", 1);
	put_plain(json->out, key);
	buffer_put(json->out, "\":", 2);
}

void json_open(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	buffer_put(json->out, &bracket, 1);
	json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
	buffer_put(json->out, &bracket, 1);
	json->needs_comma = true;
}

void json_end_line(struct json *json)
{
	put_plain(json->out, "\n");
	json->needs_comma = false;
}

void json_break_line(struct json *json)
{
	put_plain(json->out, json->needs_comma ? ",\n" : "\n");
	json->needs_comma = false;
}

void json_null(struct json *json, const char *key)
{
	json_key(json, key);
	put_plain(json->out, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	put_plain(json->out, value ? "true" : "false");
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	put_decimal(json->out, value);
}

void json_real(struct json *json, const char *key, double value)
{
	json_key(json, key);
	put_format(json->out, isfinite(value) ? "%.15g" : "null", value);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	put_plain(json->out, "\"");
	put_hex(json->out, value);
	put_plain(json->out, "\"");
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json_null(json, key);
		return;
	}
	json_key(json, key);
	put_json_string(json->out, text);
}

void json_number_if(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_number(json, key, value);
	else
		json_null(json, key);
}

void json_shown(struct json *json, const char *key, const char *text)
{
	struct buffer shown = { 0 };

	if (text)
		put_shown(&shown, text);
	json_string(json, key, text ? buffer_text(&shown) : NULL);
	json->out->failed |= shown.failed;
	buffer_free(&shown);
}
