/* SPDX-License-Identifier: MIT */
/* What a query gives to those who ask: its parts, and what events and locations stand for. */
#include "base/error.h"
#include "model/events.h"
#include "model/samples.h"
#include "query/state.h"

const char *query_name(const struct pebt_query *query)
{
	return query_paths(query).count == 1 ? *query_paths(query).items : "the inputs";
}

struct query_paths query_paths(const struct pebt_query *query)
{
	return (struct query_paths){ .items = query->whole->paths.items,
				     .count = query->whole->paths.count };
}

unsigned query_threads(const struct pebt_query *query)
{
	return query->whole->inputs.settings.threads;
}

const struct notes *query_notes(const struct pebt_query *query)
{
	return &query->whole->notes;
}

struct search_path *query_search(const struct pebt_query *query)
{
	return &query->whole->search;
}

const struct selection *query_selection(const struct pebt_query *query)
{
	return &query->whole->selection;
}

const struct catalog *query_catalog(const struct pebt_query *query)
{
	return &query->whole->inputs.catalog;
}

struct identities *query_identities(const struct pebt_query *query)
{
	return &query->whole->identities;
}

struct symbolizer *query_symbolizer(const struct pebt_query *query)
{
	return &query->whole->symbolizer;
}

struct amount query_amount(const struct pebt_query *query)
{
	return query->amount;
}

uint64_t query_samples(const struct pebt_query *query)
{
	return query->samples;
}

uint64_t query_entries(const struct pebt_query *query)
{
	return query->entries;
}

const struct branch_counts *query_counts(const struct pebt_query *query)
{
	return &query->counts;
}

const struct overview *query_overview(const struct pebt_query *query)
{
	return &query->overview;
}

const struct scan_tally *query_tally(const struct pebt_query *query)
{
	return &query->inputs.tally;
}

const struct branch_table *query_plain_ips(const struct pebt_query *query, bool are_exact)
{
	return are_exact ? &query->exact_ips : &query->inexact_ips;
}

bool query_wants_recording(const struct pebt_query *query, uint32_t recording)
{
	const struct scan_filter *filter = query->inputs.settings.filter;

	return !filter ||
	       filter->wants_recording(filter->context,
				       catalog_recording(query_catalog(query), recording)->id);
}

bool query_is_damaged(const struct pebt_query *query)
{
	return query == query->whole ? query->inputs.damaged
				     : inputs_have_lost(&query->whole->inputs, query->recording);
}

struct pebt_query *query_recording(const struct pebt_query *query, uint32_t recording)
{
	return query->recordings.items[recording];
}

struct query_attachment *query_attachment(struct pebt_query *query)
{
	return &query->attachment;
}

static bool has_waits(const struct catalog *catalog)
{
	for (uint32_t number = 0; number < catalog->recordings.count; number++)
		for (uint32_t i = 0; i < catalog_recording(catalog, number)->event_count; i++)
			if (event_is_wait(catalog_recording(catalog, number)->events[i]))
				return true;
	return false;
}

const char *query_why_empty(const struct pebt_query *query)
{
	if (query_has_selection(query))
		return "no sample matches the selection; `pebt info` and `pebt hot` show what "
		       "there is";
	return query_left_out_events(query) & PEBT_IS_WAIT && has_waits(query_catalog(query))
		       ? "there are no samples on a CPU; --event off-cpu shows the waits"
		       : "there are no samples";
}

const struct pebt_event *pebt_query_event(const struct pebt_query *query, uint32_t event)
{
	const struct identities *identities = query_identities(query);

	return event < identities->events.count ? identities_event(identities, event) : NULL;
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
	if (query->stage < QUERY_READ)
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

bool query_passes_limit(const struct pebt_query *query, struct limit *limit, uint64_t so_far)
{
	return limit_is_passed(limit, &query->whole->inputs, so_far);
}
