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

static __attribute__((noinline)) void seventy(void)
{
	work(70000);
}

static __attribute__((noinline)) void thirty(void)
{
	work(30000);
}

static __attribute__((noinline)) void *both(void *result)
{
	for (long i = 0; i < rounds; i++) {
		seventy();
		thirty();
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
