/* SPDX-License-Identifier: MIT */
/*
 * The mappings of an address space, in a search tree (a treap) whose copies share their nodes. So a
 * fork takes constant time, and each change logarithmic time, in whatever order mappings are made.
 */
#ifndef MODEL_PIECE_TREE_H
#define MODEL_PIECE_TREE_H

#include <pebt/sample.h>
#include <stdbool.h>

/* The part of a mapping that no later one covers. */
struct piece {
	uint64_t low, high;    /* addresses; `high` is the first outside it */
	uint64_t since, until; /* times; `until` is set once it is gone */
	struct pebt_mapping mapping;
	bool executable;
};

/* Its pieces do not overlap. Zeroed, it is empty. */
struct piece_tree {
	struct piece_node *root;
};

/* The first piece that ends past the address, or NULL. It lives until the tree changes. */
const struct piece *piece_tree_first_reaching(struct piece_tree tree, uint64_t address);

/* These give false when memory runs out, and then leave the pieces as they were. */
bool piece_tree_add(struct piece_tree *tree, const struct piece *piece);

/* The tree must have a piece that starts at `low`. */
bool piece_tree_remove(struct piece_tree *tree, uint64_t low);

struct piece_tree piece_tree_copy(struct piece_tree tree);
void piece_tree_free(struct piece_tree *tree);

#endif
