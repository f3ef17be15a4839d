/* SPDX-License-Identifier: MIT */
/* Runs each input that a fuzzer once found a fault with: testdata/findings/TARGET-WHAT. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "../fuzz/targets.h"
#include "../support/tap.h"
#include "base/input.h"

static void replay(const struct fuzz_target *target, const char *path)
{
	struct cursor bytes;
	struct input input;

	CHECK_EQUAL(input_open(&input, path, NULL), 0);
	CHECK_EQUAL(input_peek(&input, input.size, &bytes, NULL), 0);
	target->run(bytes.data, bytes.size);
	input_close(&input);
}

static void no_finding_comes_back(void)
{
	size_t count = 0;

	for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
		glob_t files = { 0 };
		char pattern[4096];

		snprintf(pattern, sizeof(pattern), "%s/testdata/findings/%s-*",
			 getenv("SOURCE_DIR"), target->name);
		if (glob(pattern, 0, NULL, &files) == 0)
			for (size_t i = 0; i < files.gl_pathc; i++, count++)
				replay(target, files.gl_pathv[i]);
		globfree(&files);
	}
	CHECK(count > 0);
}

int main(void)
{
	static const struct test tests[] = { TEST(no_finding_comes_back) };

	return RUN_TESTS(tests);
}
