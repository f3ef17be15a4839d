/* SPDX-License-Identifier: MIT */
/* A parcel that does not fit is marked so, and nothing is written past its arrays. */
#include "capture/step/translator/assembler.h"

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

static void put_address_field(struct assembler *as)
{
	put_exit_number(as, 0);
}

static void check_limit(void (*put)(struct assembler *), size_t limit)
{
	static struct assembler as;

	assembler_begin(&as, NULL, 1);
	for (size_t i = 0; i < 2 * limit; i++) {
		put(&as);
		CHECK_EQUAL(as.has_overflowed, i >= limit);
	}
	CHECK(parcel_size(&as.parcel) <= MAX_PARCEL_SIZE);
	CHECK(here(&as) <= MAX_PARCEL_CODE && as.parcel.mark_count <= MAX_PARCEL_MARKS &&
	      as.parcel.exit_count <= MAX_PARCEL_EXITS &&
	      as.parcel.fixup_count <= MAX_PARCEL_FIXUPS);
}

static void code_is_bounded(void)
{
	check_limit(put_byte, MAX_PARCEL_CODE);
}

static void marks_are_bounded(void)
{
	check_limit(put_marked_byte, MAX_PARCEL_MARKS);
}

static void exits_are_bounded(void)
{
	check_limit(put_exit, MAX_PARCEL_EXITS);
}

static void fixups_are_bounded(void)
{
	check_limit(put_address_field, MAX_PARCEL_FIXUPS);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(code_is_bounded),
		TEST(marks_are_bounded),
		TEST(exits_are_bounded),
		TEST(fixups_are_bounded),
	};

	return RUN_TESTS(tests);
}
