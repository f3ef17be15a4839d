/* SPDX-License-Identifier: MIT */
/*
 * One call tree for both sides, of the user's functions alone. All other work belongs to the node
 * above it: that of libraries, and of functions that one side lacks there. So inlining moves no
 * work between nodes. A recursive call goes back to the node of its function.
 */
#ifndef COMPARE_OWN_TREE_H
#define COMPARE_OWN_TREE_H

#include "compare/comparison.h"

#define ROOT_NODE 0

/* What a node has in the scope that was weighed last. */
struct node_weight {
	double totals[SIDE_COUNT]; /* with the nodes below it */
	double calls[SIDE_COUNT];
	double own[SIDE_COUNT];
	double library[SIDE_COUNT], library_calls[SIDE_COUNT]; /* a part of `own` */
	double vanished; /* the part of the base's `own` in functions that it no longer calls */

	double excess; /* the change in its total that its number of calls does not explain */
	double local;  /* the part of that which no node below it explains */
	double moved;  /* what it took over from its caller */
};

struct own_node {
	uint32_t subject; /* the whole program's at the root */
	uint32_t parent;  /* an earlier node; KEY_NONE at the root */
	uint32_t next;    /* of the same subject, or KEY_NONE */
	bool has_changed; /* in some code that belongs to it */
	struct node_weight weight;
};

struct own_function {
	bool is_own;
	uint32_t present; /* the subject that it goes by: itself, or its new name's */
	uint32_t former;  /* the reverse; KEY_NONE unless it has a new name */
	uint32_t first_node;
};

/* Set `comparison`, and zero the rest. */
struct own_tree {
	struct comparison *comparison;
	ARRAY(struct own_function) functions; /* by subject */
	ARRAY(struct own_node) nodes;
};

/* The whole program or one benchmark: what a count weighs in it, by its region. */
struct work_scope {
	uint32_t benchmark; /* or KEY_NONE */
	ARRAY(double) weights;
};

/* False when memory runs out. */
bool own_tree_make(struct own_tree *tree);

void own_tree_free(struct own_tree *tree);

/* These have files of their own. */

/* Sets `present` and `former`. False when memory runs out. */
bool match_renamed_functions(struct own_tree *tree);

/* Sets the weights of the nodes, up to `vanished`. */
void own_tree_weigh(struct own_tree *tree, const struct work_scope *scope);

/* Then sets the rest. False when memory runs out. */
bool own_tree_apportion(struct own_tree *tree);

/*
 * Sets a blame's place, chain and evidence from those weights, and its callee if it has none. The
 * chain leads through `node` if it can. False without memory.
 */
bool explain_blame(const struct own_tree *tree, const struct work_scope *scope, uint32_t node,
		   struct blame *blame);

/*
 * Finds the line of a function that has gained or lost the most instructions, and leaves `edited`
 * as it is if none has. False without memory.
 */
bool find_edited_line(const struct own_tree *tree, uint32_t subject, struct source_line *edited);

static inline bool own_tree_has(const struct own_tree *tree, uint32_t subject)
{
	return subject != KEY_NONE && tree->functions.items[subject].is_own;
}

/* What the base would have cost, had it called the node as often as the new side does. */
static inline double expected_total(const struct node_weight *weight)
{
	return weight->totals[NEW] - weight->excess;
}

#endif
