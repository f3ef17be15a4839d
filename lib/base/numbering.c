/* SPDX-License-Identifier: MIT */
#include "base/numbering.h"

#include "base/numbers.h"

uint32_t numbering_add(struct numbering *numbering, uint64_t owner, const char *text, uint32_t part)
{
	uint32_t text_number = string_table_add(&numbering->texts, text ? text : "");
	const uint64_t key[] = { owner, pack_pair(text_number, part) };

	return text_number == KEY_NONE ? KEY_NONE : key_table_add(&numbering->keys, &key);
}

void numbering_free(struct numbering *numbering)
{
	key_table_free(&numbering->keys);
	string_table_free(&numbering->texts);
}
