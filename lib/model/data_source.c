/* SPDX-License-Identifier: MIT */
#include "model/data_source.h"

#include <stdio.h>

#include "base/compiler.h"

#define FIELD(word, shift, bits) ((unsigned)((word) >> (shift)) & ((1U << (bits)) - 1))

/* Values within their fields. In each, bit 0 says "not available". */
enum {
	OP_LOAD = 2,
	OP_STORE = 4,
	HIT = 2,
	MISS = 4,
	SNOOP_MODIFIED = 0x10,
	LOCKED = 2,
	FIRST_LEVEL_FLAG = 8,
};

/* A level is perf's level number, and two marks. */
enum {
	LEVEL_UNCACHED = 8,
	LEVEL_IO = 10,
	LEVEL_ANY_CACHE = 11,
	LEVEL_FILL_BUFFER = 12,
	LEVEL_RAM = 13,
	LEVEL_NUMBER_MASK = 15,
	LEVEL_IS_REMOTE = 1 << 4,
	LEVEL_IS_MISSED = 1 << 5,
};

/* Older CPUs set only the flags, and some newer ones only the number. */
static uint8_t level_of(uint64_t word)
{
	static const uint8_t by_flag[] = { 1,
					   LEVEL_FILL_BUFFER,
					   2,
					   3,
					   LEVEL_RAM,
					   LEVEL_RAM | LEVEL_IS_REMOTE,
					   LEVEL_RAM | LEVEL_IS_REMOTE,
					   LEVEL_ANY_CACHE | LEVEL_IS_REMOTE,
					   LEVEL_ANY_CACHE | LEVEL_IS_REMOTE,
					   LEVEL_IO,
					   LEVEL_UNCACHED };
	unsigned flags = FIELD(word, 5, 14), level = FIELD(word, 33, 4);

	if (level == LEVEL_NUMBER_MASK)
		level = 0;
	for (unsigned i = 0; !level && i < COUNT_OF(by_flag); i++)
		if (flags & (unsigned)FIRST_LEVEL_FLAG << i)
			level = by_flag[i];
	if (level && FIELD(word, 37, 1))
		level |= LEVEL_IS_REMOTE;
	return (uint8_t)(level && (flags & (HIT | MISS)) == MISS ? level | LEVEL_IS_MISSED : level);
}

struct data_source data_source_decode(uint64_t word)
{
	unsigned op = FIELD(word, 0, 5), snoop = FIELD(word, 19, 5), lock = FIELD(word, 24, 2),
		 tlb = FIELD(word, 26, 7);
	bool has_snoop = snoop > 1 || FIELD(word, 38, 2);

	/* Linux marks an access that is not locked by leaving the field 0. */
	return (struct data_source){ op & OP_LOAD,
				     op & OP_STORE,
				     level_of(word),
				     { tlb & (HIT | MISS), tlb & MISS },
				     { op > 1 && lock != 1, lock & LOCKED },
				     { has_snoop, snoop & SNOOP_MODIFIED } };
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
