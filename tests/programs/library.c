/* SPDX-License-Identifier: MIT */
/* A shared library in which tests/programs/thin.c spends all its time. */
unsigned churn(unsigned state);

__attribute__((noinline)) static unsigned mix(unsigned state)
{
	return state * 1103515245 + 12345;
}

unsigned churn(unsigned state)
{
	for (int i = 0; i < 1000; i++)
		if ((state = mix(state)) % 7 == 0)
			state ^= mix(state >> 3);
	return state;
}
