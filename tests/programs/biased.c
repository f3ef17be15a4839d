/* SPDX-License-Identifier: MIT */
/*
 * Its branch and its indirect call nearly always go one way, and with an argument the other way.
 * Only a profile can tell a compiler which. As C++, the branch is in an inlined constructor.
 */
#include <stdio.h>

static volatile unsigned left_sink, right_sink;

static unsigned add(unsigned value)
{
	return value + 7;
}

static unsigned flip(unsigned value)
{
	return value ^ 9;
}

static unsigned (*volatile operations[])(unsigned) = { add, flip };

static inline void tally(unsigned side, unsigned value)
{
	if (side) {
		right_sink = right_sink * 3 + value;
		right_sink = right_sink ^ value >> 3;
		right_sink = right_sink + 1;
	} else {
		left_sink = left_sink * 5 + value;
		left_sink = left_sink | value >> 9;
		left_sink = left_sink - 1;
	}
}

#ifdef __cplusplus
struct tallied {
	tallied(unsigned side, unsigned value)
	{
		tally(side, value);
	}
};
#define tally tallied
#endif

int main(int argc, char **argv)
{
	unsigned value = 1;

	(void)argv;
	for (unsigned turn = 0; turn < 100000; turn++) {
		unsigned side = (turn % 64 == 0) != (argc > 1);

		value = operations[side](value);
		tally(side, value);
	}
	printf("%u %u\n", left_sink, right_sink);
	return 0;
}
