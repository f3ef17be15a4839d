/* SPDX-License-Identifier: MIT */
/*
 * Splits a query into one for each recording. Memory then follows the largest recording and not
 * their number, and the answer about one does not depend on the other inputs.
 */
#ifndef QUERY_EACH_RECORDING_H
#define QUERY_EACH_RECORDING_H

#include "query/query.h"

struct recording_query {
	struct pebt_query *query; /* with the selection of the whole; not yet run */
	const uint8_t *id;
	char *const *sources; /* the inputs that it may come from */
	size_t source_count;
};

/*
 * Reads the inputs, so `whole` must not have run. `visit` gives 0 to go on, or a failure. Damage
 * counts for `whole`.
 */
int query_each_recording(struct pebt_query *whole,
			 int (*visit)(void *context, const struct recording_query *one,
				      struct pebt_error *err),
			 void *context, struct pebt_error *err);

#endif
