/* SPDX-License-Identifier: MIT */
/*
 * The mappings of a process or of the kernel, now and in the recent past: samples can arrive
 * after the mapping that they ran in was replaced. A zeroed space is empty.
 */
#ifndef MODEL_ADDRESS_SPACE_H
#define MODEL_ADDRESS_SPACE_H

#include <pebt/sample.h>
#include <stdbool.h>

#include "base/array.h"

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

/* A process's mappings between one fork or exec and the next. */
struct process_image {
	struct piece_tree pieces;
	uint64_t since;
};

enum {
	/*
	 * The current image and the last few, since a process may exec `env` and then a script's
	 * shell.
	 */
	KEPT_IMAGES = 4
};

struct address_space {
	struct process_image images[KEPT_IMAGES]; /* the present one first */
	ARRAY(struct piece) retired;              /* those that later mappings have covered */
	uint64_t last_change;
	bool has_attributed; /* anonymous huge pages were taken for a file's text */
};

/* False when memory runs out. */
bool address_space_map(struct address_space *space, const struct pebt_mapping *mapping,
		       bool executable, uint64_t time);

/* Replaces all its mappings with those of `parent`, or with none for NULL. */
void address_space_restart(struct address_space *space, const struct address_space *parent,
			   uint64_t time);

/* Another thread may use and change the copy. False when memory runs out. */
bool address_space_copy(struct address_space *empty, const struct address_space *space);
/* The result lives until the space changes. */
const struct piece *address_space_find(const struct address_space *space, uint64_t address,
				       uint64_t time);

void address_space_free(struct address_space *space);

#endif
