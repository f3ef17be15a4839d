/* SPDX-License-Identifier: MIT */
/* split ROUNDS [THREADS]: spends 70% of its time in one function, and 30% in another. */
#include <pthread.h>
#include <stdlib.h>

static long rounds;

static inline __attribute__((always_inline)) void work(int amount)
{
	unsigned long value = 1;

	for (int i = 0; i < amount; i++) {
		value = value * value + 1;
		__asm__ volatile("" : "+r"(value));
	}
}

static __attribute__((noinline, aligned(64))) void seventy(int unit)
{
	work(7 * unit);
}

static __attribute__((noinline, aligned(64))) void thirty(int unit)
{
	work(3 * unit);
}

/* Rounds of one length could fall in step with the samples, and skew them. */
static __attribute__((noinline)) void *both(void *result)
{
	unsigned state = 1;

	for (long i = 0; i < rounds; i++) {
		int unit;

		state = state * 1664525 + 1013904223;
		unit = 2000 + (int)(state >> 16) % 16000;
		seventy(unit);
		thirty(unit);
	}
	return result;
}

/* Each thread starts when the one before has ended. */
int main(int argc, char **argv)
{
	long threads = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t thread;

	rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	if (!threads)
		both(NULL);
	while (threads--)
		if (pthread_create(&thread, NULL, both, NULL) || pthread_join(thread, NULL))
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
