/* SPDX-License-Identifier: MIT */
/* How tables show the distribution of some episodes' values. */
#include <inttypes.h>

#include "render/views/view.h"

void percentile_columns(struct result_table *table, const char *prefix,
			const struct distribution *distribution)
{
	static const struct percentile {
		const char *name;
		unsigned percent;
		enum importance importance;
	} all[] = {
		{ .name = "min", .percent = 0, .importance = DETAIL },
		{ .name = "median", .percent = 50, .importance = ESSENTIAL },
		{ .name = "p90", .percent = 90, .importance = USEFUL },
		{ .name = "p99", .percent = 99, .importance = IMPORTANT },
		{ .name = "max", .percent = 100, .importance = USEFUL },
	};

	for (const struct percentile *one = all; one < all + COUNT_OF(all); one++)
		COUNT_COLUMN(table, one->name, distribution->whole,
			     distribution_percentile(distribution, one->percent), .prefix = prefix,
			     SHOWN(prefix ? NULL : one->name, one->importance));
}

void put_histogram(struct result_table *table, const struct distribution *distribution,
		   const char *name)
{
	struct json json = { .out = &table->label };

	if (!distribution->begun)
		return;
	if (!table_is_json(table)) {
		array_each (value, &distribution->values)
			put_format(json.out, "%s%" PRIu64 "=%.6g", json.out->size ? " " : "",
				   value->value, value->share);
		return;
	}
	json_open(&json, NULL, '[');
	array_each (value, &distribution->values) {
		json_open(&json, NULL, '{');
		json_number(&json, name, value->value);
		json_real(&json, "share", value->share);
		json_close(&json, '}');
	}
	json_close(&json, ']');
}
