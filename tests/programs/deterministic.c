/* SPDX-License-Identifier: MIT */
/* Does the same each time, with every kind of branch, and calls the kernel on the way. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static jmp_buf way_out;

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* NOLINTNEXTLINE(misc-no-recursion): returns to several depths are the point. */
static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static __attribute__((noinline)) int operate(int operation, int value)
{
	switch (operation % 7) {
	case 0:
		return value + fibonacci(value % 8);
	case 1:
		return value * 3;
	case 2:
		return value ^ 0x55;
	case 3:
		return value + (getpid() > 0);
	case 4:
		return value / 3;
	case 5:
		return value + 11;
	default:
		return value;
	}
}

int main(void)
{
	int values[100];

	for (int i = 0; i < 100; i++)
		values[i] = operate(i, i * 37 % 101);
	qsort(values, 100, sizeof(*values), compare);
	if (!setjmp(way_out))
		longjmp(way_out, 1);
	printf("%d\n", values[50]);
	return EXIT_SUCCESS;
}
