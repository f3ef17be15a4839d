/* SPDX-License-Identifier: MIT */
#include "symbols/isa/x86_cache.h"

#include <elf.h>

#include "../support/random.h"
#include "../support/tap.h"

static bool are_same(const struct instruction *a, const struct instruction *b)
{
	return a->length == b->length && a->flow == b->flow && a->type == b->type &&
	       a->is_direct == b->is_direct && a->target == b->target &&
	       a->condition == b->condition && a->may_fall_through == b->may_fall_through &&
	       a->is_nop == b->is_nop && a->is_syscall == b->is_syscall &&
	       a->moves_flags == b->moves_flags;
}

/* Half the bytes are prefixes, escapes and zeros, so that long heads come up again and again. */
static void agrees_on_random_bytes(uint32_t machine)
{
	static const uint8_t common[] = { 0, 0, 0x0f, 0x0f, 0x48, 0x66, 0x67, 0xc5, 0xe8, 0xf3 };
	static uint8_t bytes[1 << 18];
	struct x86_cache cache = { machine };
	uint64_t random = machine;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = random_below(&random, 2) ? common[random_below(&random, sizeof(common))]
						    : (uint8_t)random_below(&random, 256);
	for (size_t at = 0; at < sizeof(bytes); at++) {
		struct pebt_bytes code = { &bytes[at], sizeof(bytes) - at };
		struct instruction cached, fresh;
		bool is_valid = x86_decode(machine, code, at, &fresh);

		CHECK_EQUAL(x86_cache_decode(&cache, code, at, &cached), is_valid);
		CHECK(!is_valid || are_same(&cached, &fresh));
	}
	CHECK_EQUAL(cache.heads.count > 1000, x86_is_available());
	x86_cache_free(&cache);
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
