/* SPDX-License-Identifier: MIT */
/*
 * The one loop that reads inputs. Chunks are decoded on all cores, and taken on the calling thread
 * in their stored order. Most analyses use it by way of a query: see <pebt/query.h>.
 */
#ifndef QUERY_PASS_PASS_H
#define QUERY_PASS_PASS_H

#include "query/pass/inputs.h"

enum {
	PASS_STOP = 1
};

struct pass {
	struct decoding decoding;

	/*
	 * Called for every chunk. The item has no batch if the chunk only added to the catalog.
	 * Gives 0 to go on, PASS_STOP to end early, or a failure.
	 */
	int (*take)(void *context, const struct scan_item *item, struct pebt_error *err);
	void *context;
};

/* Damaged input does not fail the pass: it gives a note, and sets `inputs->damaged`. */
int pass_run(struct inputs *inputs, const struct pass *pass, struct pebt_error *err);

/*
 * Spools the inputs, and fills the catalog of `outline` with their recordings, and perhaps with
 * what they embed, reading as little as it can. Close the outline, also on failure.
 */
int pass_outline(struct inputs *inputs, bool with_contents, struct inputs *outline,
		 struct pebt_error *err);

#endif
