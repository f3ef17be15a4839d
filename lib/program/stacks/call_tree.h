/* SPDX-License-Identifier: MIT */
/* The distinct call stacks of samples, from their call chains or call-stack LBR. */
#ifndef PROGRAM_STACKS_CALL_TREE_H
#define PROGRAM_STACKS_CALL_TREE_H

#include "program/stacks/sampled_ips.h"

/* A stack: its innermost IP, and the stack of its caller. */
struct call_node {
	uint64_t ip;     /* its number among the sampled IPs */
	uint64_t caller; /* a node's number plus 1, or 0 */
};

/* A caller of the last stack that was added. */
struct known_caller {
	struct location site;
	uint32_t event_kind, node;
};

/* Zeroed, it is empty. */
struct call_tree {
	struct key_table nodes;
	ARRAY(struct location) callers;   /* of the last sample, innermost first */
	ARRAY(struct known_caller) known; /* outermost first; the next stack mostly shares them */
	uint64_t with_callers;            /* the number of samples that had callers */
	uint64_t cut; /* how many of those lack their outer ones, for which PEBT_CHAIN_CUT stands */
	uint64_t guesses; /* the frames of PEBT_CHAIN_GUESS in them */
};

/* Gives the node of a sample whose own IP has the number `ip`, or KEY_NONE without memory. */
uint32_t call_tree_add(struct call_tree *tree, struct sampled_ips *ips,
		       const struct pebt_sample *sample, uint32_t event_kind, uint32_t ip);

/* The same for a sample with no callers. */
uint32_t call_tree_add_alone(struct call_tree *tree, uint32_t ip);

static inline struct call_node call_tree_node(const struct call_tree *tree, uint64_t number)
{
	return ((const struct call_node *)key_table_keys(&tree->nodes))[number];
}

void call_tree_free(struct call_tree *tree);

#endif
