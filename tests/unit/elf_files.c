/* SPDX-License-Identifier: MIT */
/* A binary may be truncated or overwritten at any moment while it is read. */
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "../support/tap.h"
#include "symbols/search/binary.h"

/* Gives the descriptor of a fresh copy of this program. */
static int copy_self(void)
{
	int from = open("/proc/self/exe", O_RDONLY),
	    to = open(scratch_path(), O_WRONLY | O_CREAT | O_TRUNC, 0600);

	CHECK(from >= 0 && to >= 0);
	while (sendfile(to, from, NULL, 1 << 30) > 0)
		continue;
	close(from);
	return to;
}

static size_t read_functions(struct binary *binary)
{
	struct contents lines = { 0 };
	size_t bytes = 0;

	array_each (symbol, &binary->contents.symbols) {
		struct pebt_bytes code = binary_code(binary, symbol->span.address);

		CHECK(binary_add_lines(binary, symbol->span, &lines));
		for (size_t i = 0; i < code.size; i++)
			bytes += code.data[i] != 0;
		bytes += strlen(symbol->name);
	}
	contents_free(&lines);
	return bytes;
}

static void a_file_may_be_truncated_between_any_two_steps(void)
{
	const struct pebt_object object = { sizeof(object), "/program" };

	for (int step = 0; step < 3; step++) {
		struct binary binary = { 0 };
		int fd = copy_self();

		CHECK_EQUAL(elf_file_open(&binary.code, scratch_path(), NULL), 0);
		CHECK(step != 0 || ftruncate(fd, 0) == 0);
		CHECK(binary_read(&binary, &object, &(struct contents){ 0 }));
		CHECK(step != 1 || ftruncate(fd, 0) == 0);
		CHECK(read_functions(&binary) > 0 || step == 0);
		CHECK(ftruncate(fd, 0) == 0);
		read_functions(&binary);
		CHECK(elf_file_hash(&binary.code) != 0);
		CHECK(binary_was_overwritten(&binary));
		binary_close(&binary);
		close(fd);
	}
}

int main(void)
{
	static const struct test tests[] = { TEST(a_file_may_be_truncated_between_any_two_steps) };

	return RUN_TESTS(tests);
}
