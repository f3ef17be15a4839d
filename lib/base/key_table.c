/* SPDX-License-Identifier: MIT */
#include "base/key_table.h"

#include "base/huge_pages.h"

enum {
	MIN_BUCKET_BITS = 4,
	MAX_BUCKET_BITS = 31,
	/* Buckets are small, and every collision costs a mispredicted branch. */
	BUCKETS_PER_KEY = 3,
};

static void insert(struct key_table *table, uint32_t number, size_t width)
{
	uint32_t at = key_table_home(table, &table->words.items[number * width], width);

	while (table->buckets[at])
		at = (at + 1) & table->bucket_mask;
	table->buckets[at] = number + 1;
}

static bool grow(struct key_table *table, size_t width)
{
	unsigned bits = table->buckets ? 64 - table->hash_shift + 1 : MIN_BUCKET_BITS;
	uint32_t *buckets;

	if (bits > MAX_BUCKET_BITS)
		return false;
	buckets = with_huge_pages(calloc((size_t)1 << bits, sizeof(*buckets)));
	if (!buckets)
		return false;
	free(table->buckets);
	table->buckets = buckets;
	table->bucket_mask = (UINT32_C(1) << bits) - 1;
	table->hash_shift = 64 - bits;
	table->seed = hash_seed(buckets);
	for (uint32_t number = 0; number < table->count; number++)
		insert(table, number, width);
	return true;
}

uint32_t key_table_insert_words(struct key_table *table, const uint64_t *key, size_t width)
{
	size_t used = table->count * width;

	if (table->count >= table->bucket_mask / BUCKETS_PER_KEY && !grow(table, width))
		return KEY_NONE;
	if (!array_resize(&table->words, used + width))
		return KEY_NONE;
	memcpy(&table->words.items[used], key, width * sizeof(*key));
	insert(table, table->count, width);
	return table->count++;
}

bool key_table_copy(struct key_table *empty, const struct key_table *table)
{
	size_t size = (table->bucket_mask + (size_t)1) * sizeof(*table->buckets);

	if (!table->buckets)
		return true;
	*empty = *table;
	empty->words = (u64_array){ 0 };
	empty->buckets = malloc(size);
	if (empty->buckets)
		memcpy(empty->buckets, table->buckets, size);
	return empty->buckets && array_append_all(&empty->words, &table->words);
}

void key_table_clear(struct key_table *table)
{
	if (table->buckets)
		memset(table->buckets, 0, (table->bucket_mask + (size_t)1) * sizeof(uint32_t));
	table->words.count = 0;
	table->count = 0;
}

void key_table_free(struct key_table *table)
{
	array_free(&table->words);
	free(table->buckets);
	*table = (struct key_table){ 0 };
}
