/* SPDX-License-Identifier: MIT */
/* How tables show the distribution of some episodes' values. */
#ifndef RENDER_VIEWS_DISTRIBUTIONS_H
#define RENDER_VIEWS_DISTRIBUTIONS_H

#include "analysis/flow/episodes.h"
#include "render/text/table.h"

/* clang-format off */
#define PERCENTILE_COLUMNS(prefix) \
	{ .name = prefix "min", .is_numeric = true }, { .name = prefix "median", .is_numeric = true }, \
	{ .name = prefix "p90", .is_numeric = true }, { .name = prefix "p99", .is_numeric = true }, \
	{ .name = prefix "max", .is_numeric = true }
/* clang-format on */

void table_percentiles(struct table_printer *table, const struct distribution *distribution);

/* Unknown if no episode was seen to begin. */
void table_covered_share(struct table_printer *table, const struct distribution *distribution);

/* Every value: in JSON, an array of objects with `name` and `share`; in CSV, words such as
 * "5=0.25". */
void table_histogram(struct table_printer *table, const struct distribution *distribution,
		     const char *name);

/* For people, such as "5" or "2 to 9, half up to 4; 20% longer". */
void table_distribution_label(struct table_printer *table, const struct distribution *distribution);

#endif
