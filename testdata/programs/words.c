/* SPDX-License-Identifier: MIT */
/* Counts the distinct words of a made-up text. With -DBUCKETS=4096 it is no longer slow. */
#include <stdio.h>
#include <stdlib.h>

#ifndef BUCKETS
#define BUCKETS 16
#endif

struct word {
	struct word *next;
	unsigned id, count;
};

static struct word *table[BUCKETS], words[5000];
static unsigned distinct;

__attribute__((noinline)) static struct word *find(unsigned id)
{
	struct word *word = table[id % BUCKETS];

	while (word && word->id != id)
		word = word->next;
	return word;
}

int main(void)
{
	for (unsigned i = 0; i < 200000; i++) {
		unsigned id = i * 7919 % 5000;
		struct word *word = find(id);

		if (!word) {
			word = &words[distinct++];
			*word = (struct word){ .next = table[id % BUCKETS], .id = id };
			table[id % BUCKETS] = word;
		}
		word->count++;
	}
	printf("%u\n", distinct);
	return 0;
}
