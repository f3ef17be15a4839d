/* SPDX-License-Identifier: MIT */
/* Recorded branches, as a check that a file with no build-id is the one that ran. */
#ifndef SYMBOLS_SEARCH_KNOWN_BRANCHES_H
#define SYMBOLS_SEARCH_KNOWN_BRANCHES_H

#include "model/location.h"
#include "symbols/elf/elf_file.h"

struct known_branch {
	uint64_t from, to; /* file offsets */
	bool stays_inside; /* the target is in the same object; else ignore `to` */
};

typedef ARRAY(struct known_branch) known_branch_list;

static inline bool known_branches_are_enough(const known_branch_list *known_branches)
{
	return known_branches->count >= 1024;
}

/*
 * Adds a branch whose source is in the list's object, if it is useful as evidence. False when
 * memory runs out.
 */
bool known_branches_offer(known_branch_list *known_branches, struct location from,
			  struct location to, const struct pebt_object *target);

bool known_branches_fit(const known_branch_list *known_branches, const struct elf_file *file);

#endif
