/* SPDX-License-Identifier: MIT */
/*
 * A shared library in which tests/programs/thin.c spends all its time. Each function has a loop of
 * its own, so that on any CPU a few dozen samples are enough to find both.
 */
unsigned churn(unsigned state);

__attribute__((noinline)) static unsigned mix(unsigned state)
{
	for (int i = 0; i < 20; i++)
		state = state * 1103515245 + 12345;
	return state;
}

unsigned churn(unsigned state)
{
	for (int i = 0; i < 1000; i++) {
		state = state * 1664525 + 1013904223;
		if (i % 20 == 0)
			state ^= mix(state >> 3);
	}
	return state;
}
