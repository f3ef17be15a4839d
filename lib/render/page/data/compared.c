/* SPDX-License-Identifier: MIT */
#include "render/page/data/compared.h"

bool compared_name_columns(struct result_table *table, struct compared_side compared,
			   const struct symbolized *start, bool was_seen)
{
	struct locator *locator = &compared.comparison->locators[compared.side];
	const struct compared_name name =
		was_seen ? locator_name(locator, start) : (struct compared_name){ 0 };

	TEXT_COLUMN(table, "subject", was_seen && !name.function ? UNNAMED_CODE : name.function);
	TEXT_COLUMN(table, "subjectObject", name.object);
	return !locator->arena.failed;
}

uint32_t compared_shape(struct compared_side compared, struct dso *dso, struct span instruction)
{
	const uint64_t key[] = { fingerprint_of_code(dso, instruction) };

	return key_table_add(compared.shapes, &key);
}

/* `weights` is room for those of all regions. */
static void add_weights(struct result_table *table, const struct comparison *comparison,
			const struct run *run, uint32_t benchmark, double *weights)
{
	weigh_regions(comparison, run, benchmark, 1 / (double)comparison->run_counts[run->side],
		      weights);
	for (uint32_t region = 0; region <= run->recording->region_count; region++) {
		if (weights[run->first_region + region] == 0)
			continue;
		ROW_COLUMN(table, "benchmark", benchmark);
		COUNT_COLUMN(table, "recording", true, region ? run->number : 0);
		COUNT_COLUMN(table, "region", true, region);
		REAL_COLUMN(table, "weight", weights[run->first_region + region]);
		table_end_row(table);
	}
}

void compared_weights_put(struct json *json, struct compared_side compared)
{
	const struct comparison *comparison = compared.comparison;
	struct result_table table = { 0 };
	ARRAY(double) weights = { 0 };

	json->out->failed |= !array_reset(&weights, comparison->region_benchmarks.count);
	array_each (run, &comparison->runs) {
		if (run->side != compared.side || !weights.count)
			continue;
		add_weights(&table, comparison, run, KEY_NONE, weights.items);
		for (uint32_t benchmark = 0; benchmark < comparison->benchmarks.count; benchmark++)
			add_weights(&table, comparison, run, benchmark, weights.items);
	}
	table_put_object(&table, json, "weights");
	array_free(&weights);
}
