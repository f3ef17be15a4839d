/* SPDX-License-Identifier: MIT */
#include "symbols/isa/head_cache.h"

#include <elf.h>

#include "../support/random.h"
#include "../support/tap.h"

static bool are_same(const struct instruction *a, const struct instruction *b)
{
	return a->length == b->length && a->may_branch == b->may_branch && a->type == b->type &&
	       a->is_direct == b->is_direct && a->target == b->target && a->bytes == b->bytes &&
	       a->address == b->address && a->may_fall_through == b->may_fall_through &&
	       a->is_nop == b->is_nop && a->starts_with_lock == b->starts_with_lock;
}

/* Half the bytes are prefixes, escapes and zeros, so that long heads come up again and again. */
static void agrees_on_random_bytes(uint32_t machine)
{
	static const uint8_t common[] = { 0, 0, 0x0f, 0x0f, 0x48, 0x66, 0x67, 0xc5, 0xe8, 0xf3 };
	static uint8_t bytes[1 << 18];
	struct head_cache cache = { 0 };
	uint64_t random = machine;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = random_below(&random, 2) ? common[random_below(&random, sizeof(common))]
						    : (uint8_t)random_below(&random, 256);
	for (size_t at = 0; at < sizeof(bytes); at++) {
		struct pebt_bytes code = { &bytes[at], sizeof(bytes) - at };
		struct code_walk walk = code_walk_start(machine, code, (struct span){ at, 1 });
		struct instruction fresh = isa_decode(machine, code, at);

		walk.cache = &cache;
		CHECK_EQUAL(code_walk_next(&walk), fresh.length > 0);
		CHECK(are_same(&walk.instruction, &fresh));
	}
	CHECK_EQUAL(cache.heads.count > 1000, isa_decodes(machine));
	head_cache_free(&cache);
}

static void the_cache_gives_what_the_decoder_gives(void)
{
	agrees_on_random_bytes(EM_X86_64);
	agrees_on_random_bytes(EM_386);
}

int main(void)
{
	static const struct test tests[] = { TEST(the_cache_gives_what_the_decoder_gives) };

	return RUN_TESTS(tests);
}
