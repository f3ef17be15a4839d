/* SPDX-License-Identifier: MIT */
/* What is chosen by the CPU gives what the portable code gives. */
#include <string.h>

#include "../support/random.h"
#include "../support/tap.h"
#include "base/crc32c.h"
#include "format/columns/integers.h"

static void the_checksum_is_crc32c_on_every_cpu(void)
{
	static const char text[] = "123456789 and enough after it to leave the aligned words";

	CHECK_EQUAL(crc32c(0, text, 9), 0xe3069283);
	for (size_t start = 0; start < 9; start++)
		for (size_t size = 0; start + size < sizeof(text); size++)
			CHECK_EQUAL(crc32c(7, text + start, size),
				    crc32c_portable(7, text + start, size));
}

static void a_plane_is_widened_alike_on_every_cpu(void)
{
	enum {
		MOST = 200
	};
	uint64_t random = 1, values[2][MOST];
	uint16_t longer[2][MOST];
	uint8_t plane[MOST] = { 0 };

	for (size_t count = 0; count <= MOST; count++) {
		size_t found;

		for (size_t i = 0; i < count; i++)
			plane[i] = (uint8_t)random_below(&random, count % 2 ? 256 : 130);
		found = first_plane_widen(plane, count, values[0], longer[0]);
		CHECK_EQUAL(found, first_plane_widen_portable(plane, count, values[1], longer[1]));
		CHECK(memcmp(values[0], values[1], count * sizeof(**values)) == 0);
		CHECK(memcmp(longer[0], longer[1], found * sizeof(**longer)) == 0);
	}
}

int main(void)
{
	static const struct test tests[] = { TEST(the_checksum_is_crc32c_on_every_cpu),
					     TEST(a_plane_is_widened_alike_on_every_cpu) };

	return RUN_TESTS(tests);
}
