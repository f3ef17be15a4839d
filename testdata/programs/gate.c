/* SPDX-License-Identifier: MIT */
/*
 * gate [ROUNDS]: a program to try `pebt diff` on. -DSLOW makes the loop in checksum() twice as
 * long, and -DREORDERED only moves the functions.
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef SLOW
#define PASSES 2
#else
#define PASSES 1
#endif

#ifdef REORDERED
#define STAGE(order) __attribute__((noinline, section(".text.sorted." #order)))
#else
#define STAGE(order) __attribute__((noinline))
#endif

enum {
	COUNT = 256
};

static unsigned numbers[COUNT];

STAGE(3) static void generate(unsigned seed)
{
	for (int i = 0; i < COUNT; i++)
		numbers[i] = seed = seed * 1103515245 + 12345;
}

STAGE(2) static unsigned checksum(void)
{
	unsigned sum = 0;

	for (int i = 0; i < PASSES * COUNT; i++)
		sum = sum * 31 + numbers[i % COUNT] / (sum | 1);
	return sum;
}

STAGE(1) static unsigned count_odd(void)
{
	unsigned odd = 0;

	for (int i = 0; i < COUNT; i++)
		odd += numbers[i] >> 16 & 1;
	return odd;
}

int main(int argc, char **argv)
{
	unsigned total = 0;

	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 10; round > 0; round--) {
		generate((unsigned)round);
		total += checksum() + count_odd();
	}
	printf("%u\n", total);
	return 0;
}
