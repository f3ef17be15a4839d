/* SPDX-License-Identifier: MIT */
/* For a program whose first argument chooses what it does. */
#ifndef TESTS_PROGRAMS_CASES_H
#define TESTS_PROGRAMS_CASES_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition))
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

enum {
	PAGE = 4096,
	MACHINE_LACKS_IT = 77, /* an exit status */
};

struct program_case {
	const char *name;
	void (*run)(void);
};

static inline _Noreturn void give_up(const char *expectation)
{
	fprintf(stderr, "not true: %s (errno %d)\n", expectation, errno);
	_exit(EXIT_FAILURE);
}

static inline int wait_for(pid_t child, int options)
{
	int status;

	EXPECT(waitpid(child, &status, options) == child);
	return status;
}

static inline void run_case(const struct program_case *cases, size_t count, const char *name)
{
	for (size_t i = 0; name && i < count; i++) {
		if (strcmp(name, cases[i].name) == 0) {
			cases[i].run();
			return;
		}
	}
	give_up("there is such a case");
}

#endif
