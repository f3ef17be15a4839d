/* SPDX-License-Identifier: MIT */
/* thin MILLISECONDS [clock]: spends that much CPU time in its library, or else in the vdso. */
#include <stdlib.h>
#include <time.h>

unsigned churn(unsigned state);

static long now_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	unsigned state = 1;

	while (now_ms(CLOCK_PROCESS_CPUTIME_ID) < strtol(argv[1], NULL, 10))
		for (int i = 0; i < 10000; i++)
			state = argc == 2 ? churn(state) : (unsigned)now_ms(CLOCK_MONOTONIC);
	return 0;
}
