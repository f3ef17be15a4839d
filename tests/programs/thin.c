/* SPDX-License-Identifier: MIT */
/* thin MILLISECONDS [clock]: spends that much time in its library, or else in the vdso. */
#include <stdlib.h>
#include <time.h>

unsigned churn(unsigned state);

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	unsigned state = 1;

	for (long end = now_ms() + strtol(argv[1], NULL, 10); now_ms() < end;)
		for (int i = 0; argc == 2 && i < 100; i++)
			state = churn(state);
	return 0;
}
