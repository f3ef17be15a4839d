/* SPDX-License-Identifier: MIT */
/* A sample's perf_mem_data_src word, which tells of its memory access. */
#ifndef MODEL_DATA_SOURCE_H
#define MODEL_DATA_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

/* A memory level is perf's level number, plus the two LEVEL_IS_* flags. 0 is unknown. */
enum {
	LEVEL_L1 = 1,
	LEVEL_L2 = 2,
	LEVEL_L3 = 3,
	LEVEL_L4 = 4,
	LEVEL_L2_MISS_BUFFER = 5,
	LEVEL_MEMORY_SIDE_CACHE = 6,
	LEVEL_UNCACHED = 8,
	LEVEL_IO = 10,
	LEVEL_ANY_CACHE = 11,
	LEVEL_FILL_BUFFER = 12,
	LEVEL_RAM = 13,
	LEVEL_PMEM = 14,
	LEVEL_NUMBER_MASK = 15,
	LEVEL_IS_REMOTE = 1 << 4,
	LEVEL_IS_MISSED = 1 << 5,
};

/* What the other cores' caches answered. 0 is unknown. */
enum {
	SNOOP_NONE = 1 << 1,
	SNOOP_HIT = 1 << 2,
	SNOOP_MISS = 1 << 3,
	SNOOP_MODIFIED = 1 << 4,
	SNOOP_FORWARDED = 1 << 5,
};

struct memory_flag {
	bool is_known, is_true;
};

struct data_source {
	bool is_load, is_store;
	uint8_t level, snoop;
	struct memory_flag misses_tlb, is_locked;
	bool is_blocked_by_data, is_blocked_by_address;
};

struct level_name {
	char text[32];
};

struct data_source data_source_decode(uint64_t word);
uint64_t data_source_encode(struct data_source source);

/* Such as "L2", "remote RAM" or "L1 miss". It is empty for 0. */
struct level_name memory_level_name(uint8_t level);

#endif
