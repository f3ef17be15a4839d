/* SPDX-License-Identifier: MIT */
/* The calls of <pebt/query.h> that say what an event's number or a location stands for. */
#include "base/error.h"
#include "model/samples.h"
#include "query/query.h"

const struct pebt_event *pebt_query_event(const struct pebt_query *query, uint32_t event)
{
	return event < query->identities.events.count ? identities_event(&query->identities, event)
						      : NULL;
}

struct pebt_location pebt_query_locate(uint64_t address, const struct pebt_mapping *mapping)
{
	return public_location(location_of(address, mapping));
}

struct pebt_location pebt_query_locate_sample(const struct pebt_query *query,
					      const struct pebt_sample *sample)
{
	return public_location(sample_location(
		catalog_recording(&query->inputs.catalog, sample->recording), sample));
}

int query_settle_location(struct pebt_query *query, struct pebt_location given,
			  struct location *location, struct pebt_error *err)
{
	if (query->stage != QUERY_READ)
		return error_set(err, PEBT_EINVAL,
				 "addresses have no names until the query has run");
	if (given.object > query->inputs.catalog.objects.count)
		return error_set(err, PEBT_EINVAL, "the location is not one of this query's");
	*location = (struct location){
		.offset = given.offset,
		.object = given.object ? identities_object(&query->identities, given.object) : 0,
		.is_run_time = given.is_run_time
	};
	return 0;
}

int pebt_query_symbol(struct pebt_query *query, struct pebt_location given,
		      struct pebt_symbol *symbol, struct pebt_error *err)
{
	struct symbolizer *symbolizer = &query->symbolizer;
	struct location location;
	struct symbolized where;
	int ret = query_settle_location(query, given, &location, err);

	if (ret < 0)
		return ret;
	where = symbolize(symbolizer, location);
	*symbol = (struct pebt_symbol){ .object = location.object ? where.object : NULL,
					.name = symbolizer_name(symbolizer, where.symbol),
					.address = where.address,
					.start = public_location(
						symbolizer_function_of(symbolizer, location)) };
	symbol->mangled_name = symbol->name ? where.symbol->name : NULL;
	return symbolizer_failed(symbolizer) ? error_no_memory(err) : 0;
}

int pebt_query_line(struct pebt_query *query, struct pebt_location given, const char **file,
		    uint32_t *line, struct pebt_error *err)
{
	struct location location;
	struct source_line found;
	struct symbolized where;
	int ret = query_settle_location(query, given, &location, err);

	if (ret < 0)
		return ret;
	where = symbolize(&query->symbolizer, location);
	found = symbolized_line(&where);
	*file = found.file;
	*line = found.line;
	return symbolizer_failed(&query->symbolizer) ? error_no_memory(err) : 0;
}
