/* SPDX-License-Identifier: MIT */
/* An address in terms that hold across processes and recordings. */
#ifndef MODEL_LOCATION_H
#define MODEL_LOCATION_H

#include "base/array.h"
#include <pebt/sample.h>
#include <stdbool.h>
#include <stdint.h>

struct location {
	uint64_t offset;
	uint32_t object;  /* its number in a catalog or a writer; 0 outside any mapping */
	bool is_run_time; /* no file backs it, so `offset` is the address itself */
};

static inline struct location location_of(uint64_t address, const struct pebt_mapping *mapping)
{
	if (!mapping)
		return (struct location){ .offset = address, .object = 0, .is_run_time = true };
	return (struct location){ .offset = address - mapping->start + mapping->offset,
				  .object = mapping->object,
				  .is_run_time = mapping->flags & PEBT_MAPPING_ANONYMOUS };
}

/* A location's "space": its object and `is_run_time`, packed into 32 bits. */
static inline uint32_t location_space(struct location location)
{
	return location.object << 1 | location.is_run_time;
}

static inline struct location location_in(uint32_t space, uint64_t offset)
{
	return (struct location){ .offset = offset,
				  .object = space >> 1,
				  .is_run_time = space & 1 };
}

typedef ARRAY(struct location) location_list;

#endif
