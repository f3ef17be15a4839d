/* SPDX-License-Identifier: MIT */
/* Address spaces, against a plain array with one cell for each address. */
#include "../support/random.h"
#include "../support/tap.h"
#include "model/address_space.h"

enum {
	SPACES = 8,
	ADDRESSES = 200,
};

static uint32_t object_at(const struct address_space *space, uint64_t address, uint64_t time)
{
	const struct piece *piece = address_space_find(space, address, time);

	return piece ? piece->mapping.object : 0;
}

static void check_space(const struct address_space *space, const uint32_t *cells, uint64_t time)
{
	for (uint64_t address = 0; address < ADDRESSES; address++)
		CHECK_EQUAL(object_at(space, address, time), cells[address]);
}

static void forks_and_mappings_change_only_their_own_space(void)
{
	static uint32_t cells[SPACES][ADDRESSES];
	struct address_space spaces[SPACES] = { 0 };
	uint64_t random = 1;

	for (uint32_t time = 1; time < 3000; time++) {
		size_t one = random_below(&random, SPACES), other = random_below(&random, SPACES);
		uint64_t start = random_below(&random, ADDRESSES - 20),
			 length = 1 + random_below(&random, 20);
		uint32_t before[ADDRESSES];

		memcpy(before, cells[one], sizeof(before));
		if (one != other && !random_below(&random, 30)) {
			address_space_restart(&spaces[one], &spaces[other], time);
			memcpy(cells[one], cells[other], sizeof(before));
		} else {
			CHECK(address_space_map(&spaces[one],
						&(struct pebt_mapping){ start, length, 0, time },
						true, time));
			while (length--)
				cells[one][start + length] = time;
		}
		check_space(&spaces[one], before, time - 1);
		check_space(&spaces[one], cells[one], time);
		check_space(&spaces[other], cells[other], time);
	}
	for (size_t i = 0; i < SPACES; i++)
		address_space_free(&spaces[i]);
}

/* If a fork copied the mappings, this would need 300 GB. */
static void a_fork_shares_the_mappings_that_it_does_not_change(void)
{
	enum {
		MAPPINGS = 200000,
		FORKS = 20000
	};
	static struct address_space parent, children[FORKS];

	for (uint32_t i = MAPPINGS; i > 0; i--)
		CHECK(address_space_map(&parent, &(struct pebt_mapping){ i, 1, 0, i }, true, 1));
	for (uint32_t i = 0; i < FORKS; i++) {
		address_space_restart(&children[i], &parent, 2);
		CHECK(address_space_map(&children[i],
					&(struct pebt_mapping){ i + 1, 1, 0, MAPPINGS + 1 }, true,
					3));
	}
	for (uint32_t i = 0; i < FORKS; i++) {
		CHECK_EQUAL(object_at(&children[i], i + 1, 3), MAPPINGS + 1);
		CHECK_EQUAL(object_at(&children[i], i + 2, 3), i + 2);
		address_space_free(&children[i]);
	}
	address_space_free(&parent);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(forks_and_mappings_change_only_their_own_space),
		TEST(a_fork_shares_the_mappings_that_it_does_not_change),
	};

	return RUN_TESTS(tests);
}
