/* SPDX-License-Identifier: MIT */
/* A program to try pebt on. Nearly all of its time goes into the loop in collatz_length(). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static unsigned collatz_length(uint64_t n)
{
	unsigned length = 1;

	for (; n != 1; length++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	return length;
}

int main(int argc, char **argv)
{
	uint64_t limit = argc > 1 ? strtoull(argv[1], NULL, 10) : 5000000, best = 1;
	unsigned longest = 1;

	for (uint64_t n = 1; n < limit; n++) {
		unsigned length = collatz_length(n);

		if (length > longest) {
			longest = length;
			best = n;
		}
	}
	printf("The longest Collatz chain below %llu starts at %llu, and has %u numbers.\n",
	       (unsigned long long)limit, (unsigned long long)best, longest);
	return 0;
}
