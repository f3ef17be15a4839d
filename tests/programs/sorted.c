/* SPDX-License-Identifier: MIT */
/* Loops, a switch, and calls through the PLT and back. It prints its mappings, then its result. */
#include <stdio.h>
#include <stdlib.h>

enum {
	COUNT = 200
};

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

__attribute__((noinline)) static unsigned stir(unsigned state, int number)
{
	switch (number % 6) {
	case 0:
		return state * 33;
	case 1:
		return state >> 1;
	case 2:
		return state / (unsigned)number;
	case 3:
		return ~state;
	default:
		return number & 8 ? state + 7 : state ^ (unsigned)abs(rand());
	}
}

__attribute__((noinline)) static unsigned fold(const int *numbers)
{
	unsigned state = 1;

	for (int i = 0; i < COUNT; i++)
		state = stir(state, numbers[i]);
	return state;
}

int main(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	int numbers[COUNT];
	char line[4096];

	while (maps && fgets(line, sizeof(line), maps))
		fputs(line, stdout);
	for (int i = 0; i < COUNT; i++)
		numbers[i] = rand() % 1000;
	qsort(numbers, COUNT, sizeof(*numbers), compare);
	printf("%u\n", fold(numbers));
	return 0;
}
