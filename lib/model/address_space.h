/* SPDX-License-Identifier: MIT */
/*
 * The mappings of a process or of the kernel, now and in the recent past: samples can arrive
 * after the mapping that they ran in was replaced. A zeroed space is empty.
 */
#ifndef MODEL_ADDRESS_SPACE_H
#define MODEL_ADDRESS_SPACE_H

#include <pebt/sample.h>

#include "base/array.h"

/* The part of a mapping that no later one covers. */
struct piece {
	uint64_t low, high;    /* addresses; `high` is the first outside it */
	uint64_t since, until; /* times; `until` is set once it is gone */
	struct pebt_mapping mapping;
	bool executable;
};

struct address_space {
	ARRAY(struct piece) live; /* by address */
	ARRAY(struct piece) retired;
	uint64_t last_change;
	bool has_attributed; /* anonymous huge pages were taken for a file's text */
};

/* These give false when memory runs out. */
bool address_space_map(struct address_space *space, const struct pebt_mapping *mapping,
		       bool executable, uint64_t time);

/* Replaces all its mappings with those of `parent`, or with none for NULL. */
bool address_space_restart(struct address_space *space, const struct address_space *parent,
			   uint64_t time);

/* The result lives until the space changes. */
const struct piece *address_space_find(const struct address_space *space, uint64_t address,
				       uint64_t time);

void address_space_free(struct address_space *space);

#endif
