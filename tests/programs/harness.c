/* SPDX-License-Identifier: MIT */
/* Marks benchmarks as CodSpeed's harnesses do, with Valgrind's own header. */
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/callgrind.h>

static __attribute__((noinline)) void work(void)
{
	for (volatile int i = 0; i < 100; i++)
		continue;
}

static void measure(const char *name, int calls, const char *command)
{
	work();
	CALLGRIND_ZERO_STATS;
	CALLGRIND_START_INSTRUMENTATION;
	for (int i = 0; i < calls; i++)
		work();
	if (command && system(command) != 0) /* NOLINT(cert-env33-c): the test gives it. */
		abort();
	CALLGRIND_STOP_INSTRUMENTATION;
	work();
	CALLGRIND_DUMP_STATS_AT(name);
}

int main(int argc, char **argv)
{
	printf("%d\n", (int)RUNNING_ON_VALGRIND);
	CALLGRIND_DUMP_STATS_AT("Metadata: harness 1.0");
	measure("file.c::first", 3, NULL);
	measure("file.c::second", 5, argc > 1 ? argv[1] : NULL);
	measure("file.c::first", 4, NULL);
	work();
}
