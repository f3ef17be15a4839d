/* SPDX-License-Identifier: MIT */
#include "tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *current_test = "setting up";
static char scratch[] = "scratch-XXXXXX";
static bool has_scratch;

static void remove_scratch(void)
{
	if (has_scratch)
		unlink(scratch);
}

_Noreturn void test_fail(const char *file, int line, const char *what, const char *detail)
{
	printf("not ok - %s\n# %s:%d: %s%s\n", current_test, file, line, what, detail);
	remove_scratch();
	fflush(stdout);
	abort(); /* so that a fuzzer keeps its input */
}

void check_equal(const char *file, int line, const char *what, uint64_t actual, uint64_t expected)
{
	char detail[64];

	snprintf(detail, sizeof(detail), " is %" PRId64 ", not %" PRId64, (int64_t)actual,
		 (int64_t)expected);
	if (actual != expected)
		test_fail(file, line, what, detail);
}

void check_contains(const char *file, int line, const char *text, const char *part)
{
	if (!strstr(text, part))
		test_fail(file, line, "unexpected text: ", text);
}

const char *scratch_path(void)
{
	if (!has_scratch) {
		int fd = mkstemp(scratch);

		CHECK(fd >= 0);
		close(fd);
		has_scratch = true;
	}
	return scratch;
}

int run_tests(const struct test *tests, size_t count)
{
	const char *wanted = getenv("CASE");
	size_t done = 0;

	for (size_t i = 0; i < count; i++) {
		if (wanted && !strstr(tests[i].name, wanted))
			continue;
		done++;
		current_test = tests[i].name;
		tests[i].run();
		printf("ok - %s\n", current_test);
		fflush(stdout);
	}
	printf("1..%zu\n", done);
	remove_scratch();
	return EXIT_SUCCESS;
}
