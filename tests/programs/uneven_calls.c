/* SPDX-License-Identifier: MIT */
/*
 * Calls whose costs no estimate from their counts can find, and a loop whose work is in a callee.
 */
#define KEPT __attribute__((noinline))

static volatile long sink, position;

static KEPT void work(int turns)
{
	for (int i = 0; i < turns; i++)
		sink += i;
}

static KEPT void heavy(void)
{
	work(100000);
}

static KEPT void light(void)
{
	for (int i = 0; i < 1000; i++)
		work(1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEPT int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* It goes round once in a thousand calls. */
static KEPT void next(void)
{
	do
		sink += position++;
	while (position % 1000 == 0);
}

static KEPT void search(void)
{
	for (int i = 0; i < 20000; i++)
		next();
}

int main(void)
{
	heavy();
	light();
	sink = fibonacci(10);
	for (int i = 0; i < 5; i++)
		search();
	return 0;
}
