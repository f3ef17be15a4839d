/* SPDX-License-Identifier: MIT */
/* What each counted branch does to the flow of control, and which executed blocks it joins. */
#ifndef PROGRAM_BLOCKS_BRANCH_ROLES_H
#define PROGRAM_BLOCKS_BRANCH_ROLES_H

#include "program/blocks/block_counts.h"

enum branch_role_kind {
	ROLE_OTHER, /* such as an interrupt or a longjmp, after which nothing is known */
	ROLE_JUMP,  /* within a function */
	ROLE_CALL,
	ROLE_TAIL_CALL,
	ROLE_RETURN,
};

struct branch_role {
	uint32_t from, to; /* among the executed blocks, or KEY_NONE */
	uint8_t kind;      /* enum branch_role_kind */
	uint8_t type;      /* enum branch_type */
};

/*
 * The one rule for what a branch does. A jump to the start of another function is a tail call. With
 * neither code nor a type, the symbols still tell calls and returns.
 */
enum branch_role_kind branch_role_of(struct branch branch, const struct branch_tally *tally,
				     enum branch_type type, const struct symbolized *from,
				     const struct symbolized *to);

static inline bool role_is_call(enum branch_role_kind kind)
{
	return kind == ROLE_CALL || kind == ROLE_TAIL_CALL;
}

/* Zeroed, it is empty. */
struct branch_roles {
	const struct block_counts *blocks;
	ARRAY(struct branch_role) of; /* by branch */
	/*
	 * By executed block: the last block that the code can reach from it with no taken branch.
	 */
	u32_array run_ends;
};

/* The blocks must outlive the roles. False when memory runs out. */
bool branch_roles_make(struct branch_roles *roles, const struct block_counts *blocks);

/* Whether the code can have run straight from one executed block to the end of another. */
static inline bool branch_roles_allow(const struct branch_roles *roles, uint32_t first,
				      uint32_t last)
{
	return first <= last && last != KEY_NONE && last <= roles->run_ends.items[first];
}

/*
 * Whether the selection shows an executed block, and its function has this name, unless that is
 * NULL.
 */
bool block_is_in_function(const struct block_counts *blocks, uint32_t block, const char *function);

void branch_roles_free(struct branch_roles *roles);

#endif
