/* SPDX-License-Identifier: MIT */
/* One function that makes system calls, and one that misses the caches. */
#include <unistd.h>

#ifndef WRITES
#define WRITES 3
#endif

static volatile char pages[1500][4096];

static __attribute__((noinline)) void bm_write(void)
{
	for (int i = 0; i < WRITES; i++)
		pages[0][0] = (char)write(STDOUT_FILENO, "text\n", 5);
}

static __attribute__((noinline)) void bm_touch(void)
{
	for (int i = 0; i < 1500; i++)
		pages[i][0]++;
}

int main(void)
{
	bm_write();
	bm_touch();
	return 0;
}
