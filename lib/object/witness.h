/* SPDX-License-Identifier: MIT */
/* Recorded branches, as a check that a file with no build-id is the one that ran. */
#ifndef OBJECT_WITNESS_H
#define OBJECT_WITNESS_H

#include "model/location.h"
#include "object/elf_file.h"

struct witness {
	uint64_t from, to; /* file offsets */
	bool stays_inside; /* if not, `to` means nothing */
};

typedef ARRAY(struct witness) witness_list;

static inline bool witnesses_are_enough(const witness_list *witnesses)
{
	return witnesses->count >= 1024;
}

/* Adds a branch from their object, if it can tell anything. False when memory runs out. */
bool witnesses_offer(witness_list *witnesses, struct location from, struct location to,
		     const struct pebt_object *target);

bool witnesses_fit(const witness_list *witnesses, const struct elf_file *file);

#endif
