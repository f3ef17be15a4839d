/* SPDX-License-Identifier: MIT */
/*
 * Chooses its work as a timing loop does: `clocked KIND COST`, where COST is that of one iteration.
 * It reads the real clock but goes by a time of its own, so that its counts repeat.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	DURATION = 200000
};

static volatile long elapsed;

static long now(void)
{
	struct timespec real;

	clock_gettime(CLOCK_MONOTONIC, &real);
	return elapsed;
}

__attribute__((noinline)) static void iterate(long cost)
{
	while (cost--)
		elapsed++;
}

int main(int argc, char **argv)
{
	long cost = atol(argv[argc - 1]), count = 100;

	now();
	if (strcmp(argv[1], "deadline") == 0) {
		while (now() < DURATION)
			for (long i = 0; i < cost; i++)
				elapsed++;
		return 0;
	}
	iterate(cost);
	if (strcmp(argv[1], "calibrated") == 0)
		count = DURATION / now();
	while (count--)
		iterate(cost);
	return now() == 0;
}
