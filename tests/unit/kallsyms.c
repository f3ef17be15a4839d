/* SPDX-License-Identifier: MIT */
#include "capture/system/kernel_maps.h"

#include <string.h>

#include "../support/tap.h"

#define LIST                                                                                       \
	"ffffffff9a000000 t startup_alias\n"                                                       \
	"ffffffff9a000000 T _text\n"                                                               \
	"ffffffff9a000100 t helper\n"                                                              \
	"ffffffff9a000180 D some_data\n"                                                           \
	"ffffffff9a000200 T _etext\n"                                                              \
	"ffffffffc0400040 t second\t[ext4]\n"                                                      \
	"ffffffffc0400000 T first\t[ext4]\n"                                                       \
	"ffffffffc0400080 t stranger\t[bpf]\n"

static void check_symbol(const struct contents *contents, uint64_t offset, const char *name,
			 uint64_t size)
{
	const struct symbol *symbol = contents_symbol(contents, offset);

	CHECK(symbol && strcmp(symbol->name, name) == 0);
	CHECK_EQUAL(symbol->span.size, size);
}

static void the_kernels_functions_count_from_its_text(void)
{
	char first[] = LIST, again[] = LIST;
	struct contents contents = { 0 };

	CHECK(kallsyms_read(again, NULL, kallsyms_find_text(first, "_text"), &contents));
	CHECK_EQUAL(contents.symbols.count, 2);
	check_symbol(&contents, 0xff, "_text", 0x100);
	check_symbol(&contents, 0x1ff, "helper", 0x100);
	contents_free(&contents);
}

static void a_modules_functions_count_from_its_base(void)
{
	char text[] = LIST;
	struct contents contents = { 0 };

	CHECK(kallsyms_read(text, "ext4", (struct span){ 0xffffffffc0400000, 0x100 }, &contents));
	check_symbol(&contents, 0, "first", 0x40);
	check_symbol(&contents, 0x90, "second", 0xc0);
	contents_free(&contents);
}

static void hidden_addresses_give_no_text(void)
{
	char text[] = "0000000000000000 T _text\n0000000000000000 T _etext\n";

	CHECK_EQUAL(kallsyms_find_text(text, "_text").size, 0);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(the_kernels_functions_count_from_its_text),
		TEST(a_modules_functions_count_from_its_base),
		TEST(hidden_addresses_give_no_text),
	};

	return RUN_TESTS(tests);
}
