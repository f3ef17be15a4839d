/* SPDX-License-Identifier: MIT */
/* What a sample's perf_mem_data_src word says about its memory access. */
#ifndef MODEL_DATA_SOURCE_H
#define MODEL_DATA_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

struct verdict {
	bool is_known, is_true;
};

struct data_source {
	bool is_load, is_store;
	uint8_t level; /* 0 if it is unknown. See memory_level_name() */
	struct verdict misses_tlb, is_locked;
	struct verdict was_modified; /* another core's cache had the line, modified */
};

struct level_name {
	char text[32];
};

struct data_source data_source_decode(uint64_t word);

/* Such as "L2", "remote RAM" or "L1 miss". It is empty for 0. */
struct level_name memory_level_name(uint8_t level);

#endif
