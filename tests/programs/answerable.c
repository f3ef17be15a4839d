/* SPDX-License-Identifier: MIT */
/*
 * answerable [SCANNED [ENTRIES]]: nearly all its work is in ballast(), so that a change elsewhere
 * fails no gate on the whole. The tests of `diff` edit its text.
 */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define SPIN(trips) for (volatile int trip = 0; trip < (trips); trip++)

static char text[64] = "some text";
static char *volatile kept;

static APART void hash(void)
{
	SPIN(3);
	SPIN(20); /* the hash's loop */
	SPIN(4);
}

static APART void check(void)
{
	SPIN(10); /* the check's loop */
}

static APART void parse(void)
{
	for (int i = 0; i < 100; i++) {
		hash();
		SPIN(15); /* the parser's loop */
		check();  /* the parser's check */
	}
}

static APART void lookup(void)
{
	for (int i = 0; i < 100; i++) {
		kept = text; /* no copy */
		SPIN(8);
	}
}

static APART void scan(int length)
{
	SPIN(length);
}

static APART void ballast(void)
{
	SPIN(1000000);
}

int main(int argc, char **argv)
{
	int length = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 5000;
	long entries = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

	parse();
	for (long entry = 0; entry < entries; entry++)
		lookup();
	scan(length);
	ballast();
	return 0;
}
