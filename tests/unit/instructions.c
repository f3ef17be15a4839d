/* SPDX-License-Identifier: MIT */
#include "symbols/isa/isa.h"

#include <elf.h>

#include "../support/random.h"
#include "../support/tap.h"
#include "base/compiler.h"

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

static struct instruction aarch64(const uint32_t *word)
{
	return isa_decode(EM_AARCH64, (struct pebt_bytes){ (const uint8_t *)word, 4 }, 0x10000);
}

/* The comments are objdump's reading of the words. Most are forms that compilers seldom make. */
static void aarch64_branches_have_their_kinds_and_targets(void)
{
	static const struct {
		uint32_t word;
		enum branch_type type;
		uint64_t target;
		bool may_fall_through;
	} cases[] = {
		{ 0x17ffffff, BRANCH_JUMP, 0xfffc },               /* b .-4 */
		{ 0x95ffffff, BRANCH_CALL, 0x800fffc },            /* the furthest bl */
		{ 0x5400004e, BRANCH_JUMP, 0x10008 },              /* b.al .+8 */
		{ 0x54000050, BRANCH_CONDITIONAL, 0x10008, true }, /* bc.eq .+8 */
		{ 0xb5ffffc1, BRANCH_CONDITIONAL, 0xfff8, true },  /* cbnz x1, .-8 */
		{ 0xb6fc0002, BRANCH_CONDITIONAL, 0x8000, true },  /* tbz x2, #63, .-0x8000 */
		{ 0xd71f0822, BRANCH_INDIRECT_JUMP },              /* braa x1, x2 */
		{ 0xd63f0c3f, BRANCH_INDIRECT_CALL },              /* blrabz x1 */
		{ 0xd65f0bff, BRANCH_RETURN },                     /* retaa */
		{ 0xd4000001, .may_fall_through = true },          /* svc #0 */
		{ 0xd69f03e0 },                                    /* eret */
		{ 0xd4207d00 },                                    /* brk #1000 */
		{ 0x00000000 },                                    /* udf #0 */
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct instruction branch = aarch64(&cases[i].word);

		CHECK(branch.length == 4 && branch.may_branch);
		CHECK_EQUAL(branch.type, cases[i].type);
		CHECK_EQUAL(branch.target, cases[i].target);
		CHECK_EQUAL(branch.may_fall_through, cases[i].may_fall_through);
	}
}

static void aarch64_instructions_have_their_categories_and_extensions(void)
{
	static const struct {
		uint32_t word;
		const char *category, *extension;
	} cases[] = {
		{ 0x8b020020, "INTEGER", "BASE" },       /* add x0, x1, x2 */
		{ 0xf9400020, "LOAD_STORE", "BASE" },    /* ldr x0, [x1] */
		{ 0xc8dffc20, "LOAD_STORE", "BASE" },    /* ldar x0, [x1] */
		{ 0xc87f0440, "ATOMIC", "BASE" },        /* ldxp x0, x1, [x2] */
		{ 0xc8e0fc41, "ATOMIC", "LSE" },         /* casal x0, x1, [x2] */
		{ 0xb8200041, "ATOMIC", "LSE" },         /* ldadd w0, w1, [x2] */
		{ 0x1e622820, "FLOAT", "FP" },           /* fadd d0, d1, d2 */
		{ 0x4ea28420, "VECTOR", "ADVSIMD" },     /* add v0.4s, v1.4s, v2.4s */
		{ 0x4c407000, "LOAD_STORE", "ADVSIMD" }, /* ld1 {v0.16b}, [x0] */
		{ 0xa400a020, "LOAD_STORE", "SVE" },     /* ld1b {z0.b}, p0/z, [x1] */
		{ 0x25221fe0, "VECTOR", "SVE" },         /* whilelo p0.b, xzr, x2 */
		{ 0xd503233f, "SYSTEM", "BASE" },        /* paciasp */
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct instruction instruction = aarch64(&cases[i].word);
		const struct instruction_class class = instruction_classify(&instruction);

		CHECK(!instruction.may_branch);
		CHECK(strcmp(class.category, cases[i].category) == 0);
		CHECK(strcmp(class.extension, cases[i].extension) == 0);
	}
}

static uint64_t fingerprint_of(const uint32_t words[4])
{
	return isa_fingerprint(EM_AARCH64, (struct pebt_bytes){ (const uint8_t *)words, 16 },
			       (struct span){ 0 });
}

static void an_aarch64_fingerprint_ignores_only_what_a_linker_sets(void)
{
	/* adrp x1, page; ldr x0, [x1, #offset]; ldr x0, [x0, #8]; b function */
	const uint32_t code[] = { 0x90000101, 0xf9400420, 0xf9400400, 0x14000010 },
		       moved[] = { 0xb0000201, 0xf9401020, 0xf9400400, 0x17fffff0 },
		       changed[] = { 0x90000101, 0xf9400420, 0xf9400800, 0x14000010 };

	CHECK_EQUAL(fingerprint_of(code), fingerprint_of(moved));
	CHECK(fingerprint_of(code) != fingerprint_of(changed));
}

int main(void)
{
	static const struct test tests[] = {
		TEST(the_cache_gives_what_the_decoder_gives),
		TEST(aarch64_branches_have_their_kinds_and_targets),
		TEST(aarch64_instructions_have_their_categories_and_extensions),
		TEST(an_aarch64_fingerprint_ignores_only_what_a_linker_sets),
	};

	return RUN_TESTS(tests);
}
