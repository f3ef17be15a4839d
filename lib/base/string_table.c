/* SPDX-License-Identifier: MIT */
#include "base/string_table.h"

#include <string.h>

#include "base/numbers.h"

/* Strings with equal hashes take consecutive `collision` numbers. */
struct string_key {
	uint64_t hash, collision;
};

/* If the string is absent, leaves in `key` the key under which to add it. */
static uint32_t search(const struct string_table *table, const char *text, struct string_key *key)
{
	*key = (struct string_key){ .hash = hash_bytes((uintptr_t)search, text, strlen(text)),
				    .collision = 0 };
	for (;; key->collision++) {
		uint32_t number = key_table_find(&table->hashes, key);

		if (number == KEY_NONE || strcmp(table->strings.items[number], text) == 0)
			return number;
	}
}

uint32_t string_table_find(const struct string_table *table, const char *text)
{
	struct string_key key;

	return search(table, text, &key);
}

uint32_t string_table_add(struct string_table *table, const char *text)
{
	struct string_key key;
	uint32_t number = search(table, text, &key);
	const char *copy;

	if (number != KEY_NONE)
		return number;
	copy = arena_string(&table->arena, text);
	if (!copy || !array_reserve(&table->strings, table->strings.count + 1))
		return KEY_NONE;
	number = key_table_add(&table->hashes, &key);
	if (number == KEY_NONE)
		return KEY_NONE;
	table->strings.items[table->strings.count++] = copy;
	table->bytes += strlen(text) + 1;
	return number;
}

const char *string_table_intern(struct string_table *table, const char *text)
{
	uint32_t number = string_table_add(table, text);

	return number == KEY_NONE ? NULL : table->strings.items[number];
}

void string_table_free(struct string_table *table)
{
	array_free(&table->strings);
	key_table_free(&table->hashes);
	arena_free(&table->arena);
	table->bytes = 0;
}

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
