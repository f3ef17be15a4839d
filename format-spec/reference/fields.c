/* SPDX-License-Identifier: MIT */
#include "fields.h"

enum {
	MOST_LIST_ITEMS = 1 << 16
};

static struct fact read_fact(struct cursor *value)
{
	struct fact fact;

	fact.origin = cursor_varint(value);
	fact.number = cursor_varint(value);
	return fact.origin == 0 ? (struct fact){ 0, 0 } : fact;
}

/* NOLINTBEGIN(misc-no-recursion): the rules, not the input, bound the depth. */
static void check_value(struct bytes bytes, const struct field_rule *rule)
{
	struct cursor value = cursor_over("a field of recd", bytes);

	switch (rule->kind) {
	case KIND_BYTES:
		break;
	case KIND_NUMBER:
		cursor_varint(&value);
		break;
	case KIND_STRING:
		cursor_string(&value);
		break;
	case KIND_FACT:
		read_fact(&value);
		break;
	case KIND_STRUCT:
	case KIND_LIST:
		fields_check(bytes, rule->members);
		break;
	}
}

void fields_check(struct bytes fields, const struct field_rule *rules)
{
	for (const struct field_rule *rule = rules; rule->first_tag != 0; rule++) {
		for (uint64_t tag = rule->first_tag; tag <= rule->last_tag; tag++) {
			struct cursor cursor = cursor_over("a struct of recd", fields);
			struct bytes value;

			while (fields_next(&cursor, tag, &value))
				check_value(value, rule);
			if (rule->kind == KIND_LIST && fields_count(fields, tag) > MOST_LIST_ITEMS)
				cursor_fail(&cursor, "a list has more than 2^16 items");
		}
	}
}
/* NOLINTEND(misc-no-recursion) */

bool fields_next(struct cursor *fields, uint64_t tag, struct bytes *value)
{
	while (cursor_left(fields) > 0) {
		uint64_t found_tag = cursor_varint(fields);
		struct bytes found_value = cursor_sized(fields);

		if (found_tag == tag) {
			*value = found_value;
			return true;
		}
	}
	return false;
}

size_t fields_count(struct bytes fields, uint64_t tag)
{
	struct cursor cursor = cursor_over("a struct of recd", fields);
	struct bytes value;
	size_t count = 0;

	while (fields_next(&cursor, tag, &value))
		count++;
	return count;
}

static bool open_field(struct bytes fields, uint64_t tag, struct cursor *value)
{
	struct cursor cursor = cursor_over("a struct of recd", fields);
	struct bytes last = { NULL, 0 };
	bool present = false;

	while (fields_next(&cursor, tag, &last))
		present = true;
	*value = cursor_over("a field of recd", last);
	return present;
}

struct bytes field_bytes(struct bytes fields, uint64_t tag)
{
	struct cursor value;

	open_field(fields, tag, &value);
	return value.bytes;
}

uint64_t field_number(struct bytes fields, uint64_t tag)
{
	struct cursor value;

	return open_field(fields, tag, &value) ? cursor_varint(&value) : 0;
}

const char *field_string(struct bytes fields, uint64_t tag)
{
	struct cursor value;

	return open_field(fields, tag, &value) ? cursor_string(&value) : NULL;
}

struct fact field_fact(struct bytes fields, uint64_t tag)
{
	struct cursor value;

	return open_field(fields, tag, &value) ? read_fact(&value) : (struct fact){ 0, 0 };
}
