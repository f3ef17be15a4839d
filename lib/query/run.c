/* SPDX-License-Identifier: MIT */
/* Feeds every analysis of a query from one pass over its inputs. */
#include "base/error.h"
#include "query/counts/branch_counting.h"
#include "query/counts/ip_table.h"
#include "query/query.h"

static struct decoding decoding_for(const struct pebt_query *query)
{
	struct decoding decoding = { .counting =
					     query->counts_branches ? &query->counts.options : NULL,
				     .parts = query->describes_inputs ? BATCH_SIDEBAND : 0 };

	array_each (analysis, &query->analyses) {
		if (analysis->take_sample && analysis->needs & PEBT_NEEDS_STACKS)
			decoding.records = RECORDS_WHOLE;
		else if ((analysis->take_sample || analysis->take_sideband) && !decoding.records)
			decoding.records = RECORDS_BRIEF;
	}
	decoding.sums_plain_samples = decoding.records && !query->wants_plain_samples;
	return decoding;
}

struct takers {
	const struct pebt_analysis *items;
	size_t count;
};

static int give_record(struct takers takers, const struct pebt_record *record, uint32_t event_kind,
		       struct pebt_error *err)
{
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < takers.count; i++) {
		const struct pebt_analysis *analysis = &takers.items[i];

		if (record->sample && analysis->take_sample)
			ret = analysis->take_sample(analysis->context, record->sample, event_kind,
						    err);
		else if (record->sideband && analysis->take_sideband)
			ret = analysis->take_sideband(analysis->context, record->sideband, err);
	}
	return ret < 0 ? ret : 0;
}

static int give_records(struct pebt_query *query, struct takers takers, struct records *records,
			struct pebt_error *err)
{
	uint32_t event = UINT32_MAX, kind = 0;
	struct pebt_record record;
	int ret = 0;

	while (ret == 0 && records_next(records, &record)) {
		const struct pebt_sample *sample = record.sample;

		if (sample && sample->event != event) {
			event = sample->event;
			kind = identities_event_kind(&query->identities, sample->recording, event);
		}
		if (sample && sample->branch_count)
			symbolizer_offer_branch(
				&query->symbolizer,
				location_of(sample->branches->from, sample->branches->from_mapping),
				location_of(sample->branches->to, sample->branches->to_mapping));
		ret = kind == KEY_NONE ? error_no_memory(err)
				       : give_record(takers, &record, kind, err);
	}
	return ret;
}

static bool offer_branches(struct pebt_query *query, const struct batch *batch)
{

	location_list slots = { 0 };
	bool ok = identities_locate_slots(&query->identities, batch, &slots);

	for (size_t i = 0; ok && i < batch_branch_count(batch); i++) {
		struct batch_branch branch = batch_branch(batch, i);
		struct location from = slots.items[branch.from.slot],
				to = slots.items[branch.to.slot];

		from.offset += branch.from.displacement;
		to.offset += branch.to.displacement;
		symbolizer_offer_branch(&query->symbolizer, from, to);
	}
	array_free(&slots);
	return ok;
}

static bool sum_plain_samples(struct pebt_query *query, const struct scan_item *item)
{
	array_each (summary, &item->batch->chosen->events)
		if (!ip_table_add(&query->plain_ips, &query->identities, item,
				  (uint32_t)summary->event, IPS_BY_EXACTNESS))
			return false;
	return offer_branches(query, item->batch);
}

static bool is_unwanted(const struct pebt_query *query, const struct batch *batch)
{
	const struct scan_filter *filter = query->inputs.settings.filter;

	return batch && filter &&
	       !filter->wants_recording(filter->context, batch->summary.recording_id);
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct pebt_query *query = context;
	const struct takers takers = { .items = query->analyses.items,
				       .count = query->analyses.count };
	int ret = query->describes_inputs
			  ? overview_take(&query->overview, &query->inputs.catalog, item, err)
			  : 0;

	if (ret < 0 || is_unwanted(query, item->batch))
		return ret;
	if (query->counts_branches)
		ret = branch_counting_take(&query->counts, &query->inputs, item, err);
	if (ret < 0 || !item->batch)
		return ret;
	query->samples += item->batch->chosen->samples;
	query->entries += item->batch->chosen->entries;
	if (item->records)
		return give_records(query, takers, item->records, err);
	return !query->inputs.settings.decoding.sums_plain_samples || sum_plain_samples(query, item)
		       ? 0
		       : error_no_memory(err);
}

static int give_branches(const struct branch_table *table, const struct pebt_analysis *analysis,
			 struct pebt_error *err)
{
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < branch_table_count(table); i++) {
		const struct tally tally = branch_table_tally(table, i);
		struct branch branch = branch_table_branch(table, i);
		const struct pebt_counted_branch counted = {
			.size = sizeof(counted),
			.event = branch.event_kind,
			.type = tally_type(&tally),
			.from = public_location(branch.from),
			.to = public_location(branch.to),
			.count = tally.count,
			.weight = tally.weight,
			.mispredicts = tally.mispredicts,
			.predictions = tally.predictions,
			.cycles = tally.cycles,
			.timed = tally.timed,
		};

		ret = analysis->take_branch(analysis->context, &counted, err);
	}
	return ret < 0 ? ret : 0;
}

static void note_time_sharing(const struct catalog *catalog, const struct notes *notes)
{
	for (uint32_t i = 0; i < catalog->recordings.count; i++) {
		const struct pebt_recording *recording = catalog_recording(catalog, i);

		for (size_t event = 0; event < recording->event_count; event++)
			if (event_is_time_shared(recording->events[event]))
				note(notes,
				     "%s had a counter for only %u%% of the time, so its totals "
				     "are too low",
				     event_label(recording->events[event]),
				     event_percent_running(recording->events[event]));
	}
}

static int finish(struct pebt_query *query, struct pebt_error *err)
{
	int ret;

	note_time_sharing(&query->inputs.catalog, &query->notes);
	if (query->describes_inputs)
		overview_finish(&query->overview, &query->inputs.catalog);
	ret = branch_counting_finish(&query->counts, err);
	if (ret < 0)
		return ret;
	query->stage = QUERY_READ;
	array_each (analysis, &query->analyses) {
		if (ret < 0 || !analysis->take_branch)
			continue;
		branch_table_offer(&query->counts.branches, &query->symbolizer);
		ret = give_branches(&query->counts.branches, analysis, err);
	}
	return ret;
}

int pebt_query_run(struct pebt_query *query, struct pebt_error *err)
{
	const struct pass pass = { .decoding = decoding_for(query),
				   .take = take_chunk,
				   .context = query };
	int ret = query->stage >= QUERY_READING
			  ? error_set(err, PEBT_EINVAL, "a query runs only once")
			  : query_prepare(query, INPUTS_UNITED, err);

	if (ret == 0 && query->will_reread)
		ret = inputs_spool(&query->inputs, err);
	if (ret < 0)
		return ret;
	query->stage = QUERY_READING;
	query->inputs.settings.needs_every_chunk = query->describes_inputs;
	ret = pass_run(&query->inputs, &pass, err);
	if (ret == 0)
		ret = finish(query, err);
	return ret < 0 ? ret : query->inputs.damaged;
}

struct rereading {
	struct pebt_query *query;
	const struct pass *pass;
	const struct inputs *again;
	const struct pebt_analysis *analysis;
};

static int take_if_unchanged(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct rereading *rereading = context;
	const struct pebt_query *query = rereading->query;

	if (!item->batch || is_unwanted(query, item->batch))
		return 0;
	if (!inputs_are_unchanged(&query->inputs, rereading->again, item->batch))
		return error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				 query->name);
	return rereading->pass->take(rereading->pass->context, item, err);
}

int query_pass_again(struct pebt_query *query, const struct pass *pass, struct inputs *again,
		     struct pebt_error *err)
{
	const struct pass checked = { .decoding = pass->decoding,
				      .take = take_if_unchanged,
				      .context = &(struct rereading){
					      .query = query, .pass = pass, .again = again } };
	int ret;

	*again = inputs_again(&query->inputs);
	again->settings = query->inputs.settings;
	ret = pass_run(again, &checked, err);
	inputs_close(again);
	return ret;
}

static int take_records_again(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct rereading *rereading = context;

	return item->records
		       ? give_records(rereading->query,
				      (struct takers){ .items = rereading->analysis, .count = 1 },
				      item->records, err)
		       : 0;
}

int query_reread(struct pebt_query *query, const struct pebt_analysis *analysis,
		 struct pebt_error *err)
{
	const struct pass pass = { .decoding.records = RECORDS_BRIEF,
				   .take = take_records_again,
				   .context = &(struct rereading){ .query = query,
								   .analysis = analysis } };
	struct inputs again;

	return query_pass_again(query, &pass, &again, err);
}
