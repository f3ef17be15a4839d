/* SPDX-License-Identifier: MIT */
/*
 * The mappings of an address space, in a search tree (a treap) whose copies share their nodes. So a
 * fork takes constant time, and each change logarithmic time, in whatever order mappings are made.
 */
#include "model/address_space.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/hash.h"

enum side {
	LOWER,
	HIGHER
};

struct piece_node {
	struct piece_node *children[2];
	struct piece piece;
	uint64_t priority; /* no child has a greater one; being random, it keeps the tree shallow */
	atomic_size_t owners; /* the trees and the nodes that point to it, on any thread */
};

const struct piece *piece_tree_first_reaching(struct piece_tree tree, uint64_t address)
{
	const struct piece *first = NULL;

	for (const struct piece_node *node = tree.root; node;) {
		if (node->piece.high <= address) {
			node = node->children[HIGHER];
		} else {
			first = &node->piece;
			node = first->low <= address ? NULL : node->children[LOWER];
		}
	}
	return first;
}

static struct piece_node *share(struct piece_node *node)
{
	if (node)
		node->owners++;
	return node;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is that of the tree. */
static void release(struct piece_node *node)
{
	if (!node || --node->owners)
		return;
	release(node->children[LOWER]);
	release(node->children[HIGHER]);
	free(node);
}

static struct piece_node **link_towards(struct piece_node *node, uint64_t low)
{
	return &node->children[node->piece.low < low ? HIGHER : LOWER];
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot follow an atomic count of owners. */

/*
 * Copies the shared nodes on the way from a link to where `low` belongs, so that they
 * may change.
 */
static bool own_path(struct piece_node **link, uint64_t low)
{
	for (; *link; link = link_towards(*link, low)) {
		struct piece_node *shared = *link, *copy;

		if (shared->owners == 1)
			continue;
		copy = malloc(sizeof(*copy));
		if (!copy)
			return false;
		*copy = (struct piece_node){ .children = { share(shared->children[LOWER]),
							   share(shared->children[HIGHER]) },
					     .piece = shared->piece,
					     .priority = shared->priority,
					     .owners = 1 };
		release(shared);
		*link = copy;
	}
	return true;
}

/* Hangs a subtree's nodes on either side of a new node. */
static void split(struct piece_node *subtree, struct piece_node *parent)
{
	struct piece_node **ends[] = { &parent->children[LOWER], &parent->children[HIGHER] };

	while (subtree) {
		enum side side = subtree->piece.low < parent->piece.low ? LOWER : HIGHER;

		*ends[side] = subtree;
		ends[side] = &subtree->children[!side];
		subtree = *ends[side];
	}
	*ends[LOWER] = *ends[HIGHER] = NULL;
}

bool piece_tree_add(struct piece_tree *tree, const struct piece *piece)
{
	struct piece_node **link = &tree->root;
	struct piece_node *node = own_path(link, piece->low) ? malloc(sizeof(*node)) : NULL;

	if (!node)
		return false;
	*node = (struct piece_node){ .piece = *piece,
				     .priority = hash_words(hash_seed(node), &piece->low, 1),
				     .owners = 1 };
	while (*link && (*link)->priority > node->priority)
		link = link_towards(*link, piece->low);
	split(*link, node);
	*link = node;
	return true;
}

/* Puts a node's two subtrees, as one, in its place. */
static void merge(struct piece_node **link, struct piece_node *subtrees[2])
{
	while (subtrees[LOWER] && subtrees[HIGHER]) {
		enum side side =
			subtrees[LOWER]->priority > subtrees[HIGHER]->priority ? LOWER : HIGHER;

		*link = subtrees[side];
		link = &subtrees[side]->children[!side];
		subtrees[side] = *link;
	}
	*link = subtrees[LOWER] ? subtrees[LOWER] : subtrees[HIGHER];
}

bool piece_tree_remove(struct piece_tree *tree, uint64_t low)
{
	struct piece_node **link = &tree->root, *node;

	/* These two paths run down the edges along which its subtrees are merged. */
	if (!own_path(link, low) || !own_path(link, low + 1))
		return false;
	while (*link && (*link)->piece.low != low)
		link = link_towards(*link, low);
	node = *link;
	if (node)
		merge(link, node->children);
	free(node);
	return true;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

struct piece_tree piece_tree_copy(struct piece_tree tree)
{
	return (struct piece_tree){ .root = share(tree.root) };
}

void piece_tree_free(struct piece_tree *tree)
{
	release(tree->root);
	tree->root = NULL;
}
