/* SPDX-License-Identifier: MIT */
/* With -DLIBRARY it is the functions alone, and with -DDRIVER only main(). */
#include <stdio.h>

unsigned hot(unsigned state);
unsigned work(unsigned turns);

#ifndef DRIVER
__attribute__((noinline)) unsigned hot(unsigned state)
{
	for (unsigned left = 8 + state % 5; left; left--)
		state = state % 3 ? state * 1103515245 + 12345 : state / 3 + left;
	return state;
}

static __attribute__((noinline)) unsigned rare(unsigned state)
{
	return state ^ state >> 7;
}

__attribute__((noinline)) unsigned work(unsigned turns)
{
	unsigned state = 1;

	for (unsigned turn = 0; turn < turns; turn++)
		state = turn % 16 ? hot(state) : rare(state);
	return state;
}
#endif

#ifndef LIBRARY
int main(int argc, char **argv)
{
	(void)argv;
	printf("%u\n", work(argc > 1 ? 20000000 : 2000));
	return 0;
}
#endif
