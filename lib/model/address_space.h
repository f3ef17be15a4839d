/* SPDX-License-Identifier: MIT */
/*
 * The mappings of a process or of the kernel, now and in the recent past: samples can arrive
 * after the mapping that they ran in was replaced. A zeroed space is empty.
 */
#ifndef MODEL_ADDRESS_SPACE_H
#define MODEL_ADDRESS_SPACE_H

#include "base/array.h"
#include "model/piece_tree.h"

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

/* The result lives until the space changes. */
const struct piece *address_space_find(const struct address_space *space, uint64_t address,
				       uint64_t time);

void address_space_free(struct address_space *space);

#endif
