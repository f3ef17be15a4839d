/* SPDX-License-Identifier: MIT */
/* What the guest's test programs share. Each exits with a message at the first surprise. */
#ifndef TESTS_GUEST_EXPECT_H
#define TESTS_GUEST_EXPECT_H

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EXPECT(condition) ((condition) ? (void)0 : surprised(__LINE__, #condition))
#define REFUSED(call, error) EXPECT((long)(call) == -1 && errno == (error))

struct check {
	const char *name;
	void (*run)(void);
};

static inline _Noreturn void surprised(int line, const char *expectation)
{
	fprintf(stderr, "line %d: not true: %s (errno %d)\n", line, expectation, errno);
	exit(EXIT_FAILURE);
}

static inline void move_to_cpu(unsigned cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	EXPECT(sched_setaffinity(0, sizeof(set), &set) == 0);
}

static inline void spin(long ms)
{
	for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

/* `checks` ends with one that has no name. */
static inline int run_check(const struct check *checks, int argc, char **argv)
{
	while (checks->name && (argc != 2 || strcmp(checks->name, argv[1]) != 0))
		checks++;
	EXPECT(checks->name);
	checks->run();
	return EXIT_SUCCESS;
}

#endif
