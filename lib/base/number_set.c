/* SPDX-License-Identifier: MIT */
#include "base/number_set.h"

enum {
	WORD_BITS = 64,
	RUN_WORDS = 8,
};

bool number_set_add(struct number_set *set, uint64_t number)
{
	uint64_t key[1] = { number / WORD_BITS / RUN_WORDS }, bit = UINT64_C(1)
								    << number % WORD_BITS;
	size_t run = key_table_add(&set->runs, &key);
	uint64_t *word;

	if (run == KEY_NONE || !array_extend(&set->bits, (run + 1) * RUN_WORDS))
		return false;
	word = &set->bits.items[run * RUN_WORDS + number / WORD_BITS % RUN_WORDS];
	if (*word & bit)
		return true;
	*word |= bit;
	return array_append(&set->members, number);
}

void number_set_free(struct number_set *set)
{
	key_table_free(&set->runs);
	array_free(&set->bits);
	array_free(&set->members);
}
