/* SPDX-License-Identifier: MIT */
/* How tables show the distribution of some episodes' values. */
#ifndef RENDER_VIEWS_DISTRIBUTIONS_H
#define RENDER_VIEWS_DISTRIBUTIONS_H

#include "analysis/flow/episodes.h"
#include "table/table.h"

/* `min`, `median`, `p90`, `p99` and `max`. People see them only if they have no prefix. */
void percentile_columns(struct result_table *table, const char *prefix,
			const struct distribution *distribution);

/* For a LIST_COLUMN of every value: objects with `name` and `share`, or words such as "5=0.25". */
void put_histogram(struct result_table *table, const struct distribution *distribution,
		   const char *name);

#endif
