/* SPDX-License-Identifier: MIT */
/* A translation that does not fit is marked so, and nothing is written past its arrays. */
#include "capture/step/translator/assembler.h"

#include <stdlib.h>

#include "../support/tap.h"

static void put_byte(struct assembler *as)
{
	PUT(as, 0x90);
}

static void put_marked_byte(struct assembler *as)
{
	put_mark(as, (struct mark){ 0 });
	put_byte(as);
}

static void put_exit(struct assembler *as)
{
	add_exit(as, ENTRY_EXIT, (struct exit){ 0 });
}

static void check_limit(void (*put)(struct assembler *), size_t limit)
{
	struct assembler as = { .out = calloc(1, sizeof(*as.out)) };

	CHECK(as.out);
	for (size_t i = 0; i < 2 * limit; i++) {
		put(&as);
		CHECK_EQUAL(as.has_overflowed, i >= limit);
	}
	CHECK(as.out->size <= MAX_TRANSLATION_SIZE && as.out->mark_count <= MAX_TRANSLATION_MARKS &&
	      as.out->exit_count <= MAX_TRANSLATION_EXITS);
	free(as.out);
}

static void code_is_bounded(void)
{
	check_limit(put_byte, MAX_TRANSLATION_SIZE);
}

static void marks_are_bounded(void)
{
	check_limit(put_marked_byte, MAX_TRANSLATION_MARKS);
}

static void exits_are_bounded(void)
{
	check_limit(put_exit, MAX_TRANSLATION_EXITS);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(code_is_bounded),
		TEST(marks_are_bounded),
		TEST(exits_are_bounded),
	};

	return RUN_TESTS(tests);
}
