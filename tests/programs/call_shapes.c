/* SPDX-License-Identifier: MIT */
/* Calls of each shape that matters to inclusive costs. Its work is the same on every run. */
#include <stdlib.h>

#define KEPT __attribute__((noinline))

static volatile long sink;

static KEPT void leaf(void)
{
	for (int i = 0; i < 50; i++)
		sink += i % 3 ? i : sink;
}

static KEPT void once(void)
{
	leaf();
}

static KEPT void thrice(void)
{
	for (int i = 0; i < 3; i++)
		leaf();
}

static KEPT void pong(int depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEPT void ping(int depth)
{
	leaf();
	if (depth)
		pong(depth);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEPT void pong(int depth)
{
	ping(depth - 1);
}

static KEPT void rally(void)
{
	ping(5);
}

static KEPT int compare(const void *a, const void *b)
{
	leaf();
	return *(const char *)a - *(const char *)b;
}

/* Its one call through the PLT is the first, and costs far more than that of `parse`. */
static KEPT void sort(void)
{
	char letters[] = "the quick brown fox jumps over the lazy dog, and then over it again";

	qsort(letters, sizeof(letters), 1, compare);
}

static KEPT void parse(void)
{
	sink += strtol("1", NULL, 10);
}

int main(void)
{
	once();
	thrice();
	rally();
	sort();
	parse();
	return 0;
}
