/* SPDX-License-Identifier: MIT */
#include "render/views/distributions.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

void table_percentiles(struct table_printer *table, const struct distribution *distribution)
{
	static const unsigned percents[] = { 0, 50, 90, 99, 100 };

	for (size_t i = 0; i < COUNT_OF(percents); i++)
		table_number(table, distribution->whole,
			     distribution->whole
				     ? distribution_percentile(distribution, percents[i])
				     : 0);
}

void table_covered_share(struct table_printer *table, const struct distribution *distribution)
{
	table_real_share(table, distribution->begun ? distribution->covered : NAN);
}

void table_histogram(struct table_printer *table, const struct distribution *distribution,
		     const char *name)
{
	struct json json = { 0 };

	if (!distribution->begun) {
		table_unknown(table);
		return;
	}
	json.out = table_begin_cell(table);
	if (table->format == FORMAT_JSON)
		json_open(&json, NULL, '[');
	array_each (value, &distribution->values) {
		if (table->format != FORMAT_JSON) {
			put_format(json.out, "%s%" PRIu64 "=%.6g",
				   value == distribution->values.items ? "" : " ", value->value,
				   value->share);
			continue;
		}
		json_open(&json, NULL, '{');
		json_number(&json, name, value->value);
		json_real(&json, "share", value->share);
		json_close(&json, '}');
	}
	if (table->format == FORMAT_JSON)
		json_close(&json, ']');
	table_end_cell(table);
}

void table_distribution_label(struct table_printer *table, const struct distribution *distribution)
{
	double longer = 100 * (1 - distribution->covered);
	struct buffer *out;

	if (!distribution->whole) {
		table_text(table, distribution->begun ? "all cut off" : NULL);
		return;
	}
	out = table_begin_cell(table);
	put_grouped(out, distribution_percentile(distribution, 0));
	if (distribution->values.count > 1) {
		put_plain(out, " to ");
		put_grouped(out, distribution_percentile(distribution, 100));
		put_plain(out, ", median ");
		put_grouped(out, distribution_percentile(distribution, 50));
	}
	if (longer >= 0.5)
		put_format(out, "; %.0f%% cut off", longer);
	table_end_cell(table);
}
