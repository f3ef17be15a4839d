/* SPDX-License-Identifier: MIT */
/* The structs of tagged fields that describe a recording. */
#ifndef REFERENCE_FIELDS_H
#define REFERENCE_FIELDS_H

#include "cursor.h"

enum kind {
	KIND_BYTES,
	KIND_NUMBER,
	KIND_STRING,
	KIND_FACT,
	KIND_STRUCT,
	KIND_LIST
};

/* What a range of tags holds. An array of these ends with one whose first tag is 0. */
struct field_rule {
	uint64_t first_tag, last_tag;
	enum kind kind;
	const struct field_rule *members; /* of a struct, or of a list's items */
};

struct fact {
	uint64_t origin; /* 0 if it is unknown */
	uint64_t number;
};

void fields_check(struct bytes fields, const struct field_rule *rules);

/* Steps through a list: moves @fields past the next field with @tag, if there is one. */
bool fields_next(struct cursor *fields, uint64_t tag, struct bytes *value);
size_t fields_count(struct bytes fields, uint64_t tag);

/* An absent field gives no bytes, 0, NULL or an unknown fact. Of repeated ones, the last holds. */
struct bytes field_bytes(struct bytes fields, uint64_t tag);
uint64_t field_number(struct bytes fields, uint64_t tag);
const char *field_string(struct bytes fields, uint64_t tag);
struct fact field_fact(struct bytes fields, uint64_t tag);

#endif
