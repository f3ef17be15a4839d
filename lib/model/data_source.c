/* SPDX-License-Identifier: MIT */
#include "model/data_source.h"

#include <stdio.h>

#include "base/compiler.h"

#define FIELD(word, name) ((unsigned)((word) >> name##_SHIFT) & ((1U << name##_BITS) - 1))
#define PLACED(value, name) ((uint64_t)((value) & ((1U << name##_BITS) - 1)) << name##_SHIFT)

/* clang-format off */
enum {
	OP_SHIFT = 0,             OP_BITS = 5,
	LEVEL_FLAGS_SHIFT = 5,    LEVEL_FLAGS_BITS = 14,
	SNOOP_SHIFT = 19,         SNOOP_BITS = 5,
	LOCK_SHIFT = 24,          LOCK_BITS = 2,
	TLB_SHIFT = 26,           TLB_BITS = 7,
	LEVEL_NUMBER_SHIFT = 33,  LEVEL_NUMBER_BITS = 4,
	REMOTE_SHIFT = 37,        REMOTE_BITS = 1,
	MORE_SNOOP_SHIFT = 38,    MORE_SNOOP_BITS = 2,
	BLOCKED_SHIFT = 40,       BLOCKED_BITS = 3,
};
/* clang-format on */

/* Values within their fields. */
enum {
	NOT_AVAILABLE = 1,
	OP_LOAD = 2,
	OP_STORE = 4,
	HIT = 2,
	MISS = 4,
	FIRST_LEVEL_FLAG = 8,
	TLB_L1 = 8,
	TLB_L2 = 0x10,
	LOCKED = 2,
	BLOCKED_BY_DATA = 2,
	BLOCKED_BY_ADDRESS = 4,
};

static const uint8_t level_by_flag[] = { LEVEL_L1,
					 LEVEL_FILL_BUFFER,
					 LEVEL_L2,
					 LEVEL_L3,
					 LEVEL_RAM,
					 LEVEL_RAM | LEVEL_IS_REMOTE,
					 LEVEL_RAM | LEVEL_IS_REMOTE,
					 LEVEL_ANY_CACHE | LEVEL_IS_REMOTE,
					 LEVEL_ANY_CACHE | LEVEL_IS_REMOTE,
					 LEVEL_IO,
					 LEVEL_UNCACHED };

/* Older CPUs set only the flags, and some newer ones only the number. */
static uint8_t level_of(uint64_t word)
{
	unsigned flags = FIELD(word, LEVEL_FLAGS), level = FIELD(word, LEVEL_NUMBER);

	if (level == LEVEL_NUMBER_MASK)
		level = 0;
	for (unsigned i = 0; !level && i < COUNT_OF(level_by_flag); i++)
		if (flags & (unsigned)FIRST_LEVEL_FLAG << i)
			level = level_by_flag[i];
	if (level && FIELD(word, REMOTE))
		level |= LEVEL_IS_REMOTE;
	return (uint8_t)(level && (flags & (HIT | MISS)) == MISS ? level | LEVEL_IS_MISSED : level);
}

struct data_source data_source_decode(uint64_t word)
{
	unsigned op = FIELD(word, OP), lock = FIELD(word, LOCK), tlb = FIELD(word, TLB);

	return (struct data_source){
		.is_load = op & OP_LOAD,
		.is_store = op & OP_STORE,
		.level = level_of(word),
		.snoop = (uint8_t)((FIELD(word, SNOOP) & ~(unsigned)NOT_AVAILABLE) |
				   FIELD(word, MORE_SNOOP) << SNOOP_BITS),
		.misses_tlb = { .is_known = tlb & (HIT | MISS), .is_true = tlb & MISS },
		/* Linux marks an access that is not locked by leaving the field 0. */
		.is_locked = { .is_known = op > NOT_AVAILABLE && lock != NOT_AVAILABLE,
			       .is_true = lock & LOCKED },
		.is_blocked_by_data = FIELD(word, BLOCKED) & BLOCKED_BY_DATA,
		.is_blocked_by_address = FIELD(word, BLOCKED) & BLOCKED_BY_ADDRESS,
	};
}

static uint64_t encode_level(unsigned level)
{
	unsigned flags = level & LEVEL_IS_MISSED ? MISS : HIT, i = 0;

	if (!level)
		return PLACED(NOT_AVAILABLE, LEVEL_FLAGS) | PLACED(LEVEL_NUMBER_MASK, LEVEL_NUMBER);
	while (i < COUNT_OF(level_by_flag) &&
	       level_by_flag[i] != (level & ~(unsigned)LEVEL_IS_MISSED))
		i++;
	flags |= i < COUNT_OF(level_by_flag) ? (unsigned)FIRST_LEVEL_FLAG << i : 0;
	return PLACED(flags, LEVEL_FLAGS) | PLACED(level, LEVEL_NUMBER) |
	       PLACED(level / LEVEL_IS_REMOTE, REMOTE);
}

uint64_t data_source_encode(struct data_source source)
{
	unsigned tlb = source.misses_tlb.is_true ? MISS | TLB_L2 : HIT | TLB_L1 | TLB_L2,
		 snoop = source.snoop;
	unsigned lock = source.is_locked.is_true ? LOCKED : 0;
	unsigned blocked = (source.is_blocked_by_data ? BLOCKED_BY_DATA : 0U) |
			   (source.is_blocked_by_address ? BLOCKED_BY_ADDRESS : 0U);

	return PLACED(source.is_store ? OP_STORE : OP_LOAD, OP) | encode_level(source.level) |
	       PLACED(snoop ? snoop : NOT_AVAILABLE, SNOOP) |
	       PLACED(snoop >> SNOOP_BITS, MORE_SNOOP) |
	       PLACED(source.is_locked.is_known ? lock : NOT_AVAILABLE, LOCK) |
	       PLACED(source.misses_tlb.is_known ? tlb : NOT_AVAILABLE, TLB) |
	       PLACED(blocked ? blocked : NOT_AVAILABLE, BLOCKED);
}

struct level_name memory_level_name(uint8_t level)
{
	static const char *const names[LEVEL_NUMBER_MASK + 1] = {
		"",        "L1",       "L2",  "L3",  "L4",    "L2 miss buffer", "memory-side cache",
		"level 7", "uncached", "CXL", "I/O", "cache", "fill buffer",    "RAM",
		"PMEM",    ""
	};
	struct level_name name;

	snprintf(name.text, sizeof(name.text), "%s%s%s", level & LEVEL_IS_REMOTE ? "remote " : "",
		 names[level & LEVEL_NUMBER_MASK], level & LEVEL_IS_MISSED ? " miss" : "");
	return name;
}
