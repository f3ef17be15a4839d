/* SPDX-License-Identifier: MIT */
/* What a page says of its traces as a whole: their origins, their events and their losses. */
#include "render/page/data/contents.h"

#include "base/sort.h"
#include "render/views/info_text.h"
#include "render/views/view.h"
#include "table/table.h"

static void put_event(struct json *json, const struct pebt_query *query,
		      const struct event_survey *survey, uint32_t kind, bool lacks_periods)
{
	static const struct surveyed_event unsampled;
	const struct pebt_event *event = identities_event(query_identities(query), kind);
	const struct surveyed_event *seen =
		kind < survey->events.count ? &survey->events.items[kind] : &unsampled;

	json_open(json, NULL, '{');
	json_number(json, "number", kind);
	json_string(json, "name", event->name);
	json_shown(json, "label", event_label(event));
	json_string(json, "unit", unit_of_events(event, lacks_periods));
	json_bool(json, "hasSamples", seen->has_samples);
	json_bool(json, "hasAccesses", seen->has_accesses);
	json_bool(json, "hasBranches",
		  kind < query_counts(query)->kinds.count &&
			  query_counts(query)->kinds.items[kind].entries);
	json_bool(json, "isSoftwareMade", event_has_software_branches(event));
	json_bool(json, "modelsPrediction", event_models_prediction(event));
	json_bool(json, "isModelled", event->model);
	json_bool(json, "isExact", event_is_exact(event));
	json_bool(json, "isCost", event_is_cost(event));
	json_bool(json, "isWait", event_is_wait(event));
	json_numbers(json, "latencies", seen->latencies, seen->has_latencies ? POWER_BINS : 0);
	json_close(json, '}');
}

static void put_events(struct json *json, const struct pebt_query *query,
		       const struct event_survey *survey, bool lacks_periods)
{
	sort_list order = { 0 };
	bool ok = array_resize(&order, query_identities(query)->events.count);

	for (uint32_t kind = 0; kind < order.count; kind++)
		order.items[kind] = (struct sort_item){
			.key = identities_event_order(query_identities(query), kind), .value = kind
		};
	json->out->failed |= !ok || !sort_items(order.items, order.count);
	json_open(json, "events", '[');
	array_each (item, &order)
		put_event(json, query, survey, (uint32_t)item->value, lacks_periods);
	json_close(json, ']');
	array_free(&order);
}

static void put_cpus(struct json *json, const struct pebt_query *query)
{
	const struct catalog *catalog = query_catalog(query);

	json_open(json, "cpus", '[');
	for (uint32_t number = 0; number < catalog->recordings.count; number++)
		if (query_wants_recording(query, number))
			json_shown(json, NULL, catalog_recording(catalog, number)->cpu->brand);
	json_close(json, ']');
}

static bool was_recovered(const struct pebt_query *query)
{
	const struct catalog *catalog = query_catalog(query);

	for (uint32_t number = 0; number < catalog->recordings.count; number++)
		if (query_wants_recording(query, number) &&
		    catalog_recording(catalog, number)->flags & PEBT_RECORDING_RECOVERED)
			return true;
	return false;
}

static void put_info(struct json *json, const struct pebt_query *query)
{
	struct buffer text = { 0 };

	info_text_show(&text, query);
	json_string(json, "info", buffer_text(&text));
	json->out->failed |= text.failed;
	buffer_free(&text);
}

void overview_put(struct json *json, const struct pebt_query *query,
		  const struct event_survey *survey, bool lacks_periods)
{
	const struct totals *totals = &query_overview(query)->totals;

	json_open(json, "traces", '[');
	for (size_t i = 0; i < query_paths(query).count; i++)
		json_shown(json, NULL, query_paths(query).items[i]);
	json_close(json, ']');
	put_cpus(json, query);
	put_info(json, query);
	json_number(json, "samples", query_samples(query));
	json_number(json, "allSamples", totals->samples);
	json_number(json, "lost", saturating_add(totals->lost_records, totals->lost_samples));
	json_number(json, "throttles", totals->throttles);
	json_bool(json, "isDamaged", query_is_damaged(query) || was_recovered(query));
	json_bool(json, "keepsWholeNames", query_symbolizer(query)->keeps_whole_names);
	json_bool(json, "hasSelection", query_has_selection(query));
	put_events(json, query, survey, lacks_periods);
}
