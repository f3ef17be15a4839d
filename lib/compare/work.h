/* SPDX-License-Identifier: MIT */
/* The work of a side's exact runs, by calling context and by region. */
#ifndef COMPARE_WORK_H
#define COMPARE_WORK_H

#include "compare/metrics.h"
#include "program/stacks/call_tree.h"

/* A node of the call tree. Callers come before their callees. */
struct work_frame {
	uint32_t subject; /* KEY_NONE if it is not compared, as a caller outside all regions is */
	uint32_t caller;  /* a frame, or KEY_NONE */

	/* Set by own_tree_make(). */
	uint32_t node;
	uint32_t own;    /* the innermost frame of the user's, which may be itself; or KEY_NONE */
	uint32_t called; /* the frame that that one called on the way here; KEY_NONE in itself */
	/* The outermost call in its node of a function that both sides run, but only this one
	 * there. */
	uint32_t stray;
	bool opens_node; /* and is no recursive call */
};

/* What a frame did itself in one region of one run. */
struct work_count {
	uint32_t frame;
	uint32_t region; /* its run's `first_region`, plus the number that its samples have */
	enum metric metric;
	double amount, calls;
};

/* Zeroed, it is empty. */
struct work {
	struct sampled_ips ips;
	struct call_tree tree;
	struct key_table count_keys;
	ARRAY(struct work_count) counts;
	ARRAY(struct work_frame) frames;
};

static inline struct symbolized work_frame_address(const struct work *work, uint32_t frame)
{
	return symbolize(work->ips.symbolizer,
			 work->ips.ips.items[call_tree_node(&work->tree, frame).ip].location);
}

static inline void work_free(struct work *work)
{
	sampled_ips_free(&work->ips);
	call_tree_free(&work->tree);
	key_table_free(&work->count_keys);
	array_free(&work->counts);
	array_free(&work->frames);
}

#endif
