/* SPDX-License-Identifier: MIT */
/* The two passes of a query, each of which feeds all the analyses that have asked for it. */
#include "base/error.h"
#include "query/counts/branch_counts.h"
#include "query/state.h"

uint64_t query_left_out_events(const struct pebt_query *query)
{
	bool is_chosen =
		query->selection.criteria[SELECT_EVENT].has_wanted && !query->selection.is_inverted;

	return is_chosen ? 0 : (PEBT_IS_COST | PEBT_IS_WAIT) & ~query->kept_events;
}

static enum stack_keeping keeping_for(const struct pebt_query *query,
				      const struct decoding *decoding)
{
	const struct counting_options *counting = decoding->counting;

	if (query->reader.take || query->describes_inputs ||
	    selection_looks_at_stacks(&query->selection) ||
	    selection_names_callers(&query->selection))
		return KEEP_WHOLE_STACKS;
	if (!counting)
		return decoding->records == RECORDS_BRIEF ? KEEP_NEWEST_BRANCHES
							  : KEEP_WHOLE_STACKS;
	return decoding->records || counting->with_bins || counting->always_walk ||
			       query->inputs.settings.filter
		       ? KEEP_WHOLE_STACKS
		       : KEEP_SUMS_OF_STACKS;
}

static struct decoding decoding_for(const struct pebt_query *query)
{
	struct decoding decoding = query->reader.decoding;

	decoding.parts |= BATCH_AMOUNT;
	decoding.left_out_events = query_left_out_events(query);
	if (query->counts_branches || query->counts_by_recording)
		decoding.counting = &query->all_options;
	if (query->describes_inputs)
		decoding.parts |= BATCH_SIDEBAND;
	array_each (analysis, &query->analyses) {
		if (analysis->take_sample && analysis->needs & PEBT_NEEDS_STACKS)
			decoding.records = RECORDS_WHOLE;
		else if ((analysis->take_sample || analysis->take_sideband) && !decoding.records)
			decoding.records = RECORDS_BRIEF;
	}
	decoding.needs_chains = query->analyses_of_chains &&
				query->analyses_of_chains == query->analyses.count &&
				!query->reader.take;
	decoding.sums_plain_samples =
		decoding.records && !query->wants_every_sample && !decoding.needs_chains;
	decoding.needs_samples = query->needs_samples;
	decoding.keeping = keeping_for(query, &decoding);
	return decoding;
}

static int give_record(const struct pebt_query *query, const struct pebt_record *record,
		       uint32_t event_kind, struct pebt_error *err)
{
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < query->analyses.count; i++) {
		const struct pebt_analysis *analysis = &query->analyses.items[i];

		if (record->sample && analysis->take_sample)
			ret = analysis->take_sample(analysis->context, record->sample, event_kind,
						    err);
		else if (record->sideband && analysis->take_sideband)
			ret = analysis->take_sideband(analysis->context, record->sideband, err);
	}
	return ret < 0 ? ret : 0;
}

static int give_records(struct pebt_query *query, struct records *records, struct pebt_error *err)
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
		ret = kind == KEY_NONE ? error_no_memory(err)
				       : give_record(query, &record, kind, err);
	}
	return ret;
}

static bool sum_plain_samples(struct pebt_query *query, const struct scan_item *item)
{
	array_each (summary, &item->batch->chosen->events)
		if (!ip_tables_add(&query->exact_ips, &query->inexact_ips, &query->identities, item,
				   (uint32_t)summary->event))
			return false;
	return true;
}

/* Gives each recording of the catalog its query_recording(). False when memory runs out. */
static bool add_recordings(struct pebt_query *query)
{
	while (query->recordings.count < query->inputs.catalog.recordings.count) {
		struct pebt_query *one = malloc(sizeof(*one));

		if (!one || !array_append(&query->recordings, one)) {
			free(one);
			return false;
		}
		*one = (struct pebt_query){ .whole = query,
					    .recording = (uint32_t)query->recordings.count - 1,
					    .counts = { .options = query->recording_options,
							.identities = &query->identities } };
	}
	return true;
}

/* `query` is the whole, or one of its recordings. */
static int count_batch(struct pebt_query *query, const struct scan_item *item,
		       struct pebt_error *err)
{
	query->samples += item->batch->chosen->samples;
	amount_add(&query->amount, batch_amount(item->batch, true));
	query->entries += item->batch->chosen->entries;
	return query->counts_branches || query != query->whole
		       ? branch_counting_take(&query->counts, &query->whole->inputs, item, err)
		       : 0;
}

static bool is_wanted(const struct pebt_query *query, const struct scan_item *item)
{
	return item->batch && query_wants_recording(query, item->batch->recording);
}

static int take_first(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct pebt_query *query = context;
	int ret = query->describes_inputs
			  ? overview_take(&query->overview, &query->inputs.catalog, item, err)
			  : 0;

	if (ret < 0 || !is_wanted(query, item))
		return ret;
	ret = count_batch(query, item, err);
	if (ret == 0 && query->counts_by_recording)
		ret = add_recordings(query)
			      ? count_batch(query_recording(query, item->batch->recording), item,
					    err)
			      : error_no_memory(err);
	if (ret < 0)
		return ret;
	if (query->reader.take)
		return query->reader.take(query->reader.context, item, err);
	if (item->records)
		return query->analyses.count ? give_records(query, item->records, err) : 0;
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

/* CSV, JSON and other tools' formats have no place to say this. */
static void note_modelled_prediction(const struct pebt_query *query)
{
	if (query->omitted_notes.of_modelled_mispredicts)
		return;
	for (uint32_t kind = 0; kind < query->counts.kinds.count; kind++) {
		if (event_models_prediction(pebt_query_event(query, kind))) {
			note(&query->notes, "the mispredicts are modelled: no CPU measured them");
			return;
		}
	}
}

static bool shows_totals(const struct pebt_query *query)
{
	return query->analyses.count || query->counts_branches || query->describes_inputs;
}

static int finish(struct pebt_query *query, struct pebt_error *err)
{
	int ret = query_review_selection(query, err);

	if (ret < 0)
		return ret;
	if (shows_totals(query))
		note_time_sharing(&query->inputs.catalog, &query->notes);
	if (query->describes_inputs)
		overview_finish(&query->overview, &query->inputs.catalog);
	if (query->counts_by_recording && !add_recordings(query))
		return error_no_memory(err);
	ret = branch_counting_finish(&query->counts, err);
	array_each (recording, &query->recordings)
		ret = ret < 0 ? ret : branch_counting_finish(&(*recording)->counts, err);
	if (ret < 0)
		return ret;
	note_modelled_prediction(query);
	query->stage = QUERY_READ;
	array_each (analysis, &query->analyses)
		if (ret == 0 && analysis->take_branch)
			ret = give_branches(&query->counts.branches, analysis, err);
	return ret;
}

int pebt_query_run(struct pebt_query *query, struct pebt_error *err)
{
	struct pass pass = { .take = take_first, .context = query };
	int ret = query->stage >= QUERY_READING
			  ? error_set(err, PEBT_EINVAL, "a query runs only once")
			  : query_prepare(query, err);

	if (ret == 0 && query->will_reread)
		ret = inputs_spool(&query->inputs, err);
	if (ret < 0)
		return ret;
	query->stage = QUERY_READING;
	pass.decoding = decoding_for(query);
	query->inputs.keeps_evidence = query->analyses.count || pass.decoding.counting;
	/* A recording's number in its input counts those that the selection leaves out too. */
	query->inputs.settings.needs_every_chunk =
		query->describes_inputs ||
		(query->counts_by_recording &&
		 query->selection.criteria[SELECT_RECORDING].items.count);
	ret = pass_run(&query->inputs, &pass, err);
	if (ret == 0)
		ret = finish(query, err);
	return ret < 0 ? ret : query->inputs.damaged;
}

int query_run_with(struct pebt_query *query, const struct pass *reader, struct pebt_error *err)
{
	int ret;

	query->reader = *reader;
	query_give_every_sample(query);
	ret = pebt_query_run(query, err);
	return ret < 0 ? ret : 0;
}

struct record_taker {
	bool (*take)(void *context, const struct pebt_record *record);
	void *context;
};

static int take_stored(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct record_taker *taker = context;
	struct pebt_record record;

	(void)err;
	while (records_next(item->records, &record))
		if (!taker->take(taker->context, &record))
			return PASS_STOP;
	return 0;
}

/* A merger keeps everything. `sample` may be NULL. */
static bool is_left_out(const struct pebt_query *query, const struct pebt_sample *sample)
{
	return sample && catalog_recording(query_catalog(query), sample->recording)
					 ->events[sample->event]
					 ->details &
				 query_left_out_events(query);
}

int query_run_records(struct pebt_query *query, bool needs_names,
		      bool (*take)(void *context, const struct pebt_record *record), void *context,
		      struct pebt_error *err)
{
	const struct pass stored = { .decoding.records = RECORDS_WHOLE,
				     .take = take_stored,
				     .context = &(struct record_taker){ .take = take,
									.context = context } };
	struct pebt_record record;
	struct merger merger;
	int ret = query_prepare(query, err);

	if (ret < 0)
		return ret;
	/* One pass can follow a pipe as it fills. But a trace's names come after its samples. */
	if (query->inputs.path_count == 1 && !query_has_selection(query) && !needs_names)
		return query_run_with(query, &stored, err);
	query->inputs.keeps_evidence = needs_names;
	ret = query_open_merger(query, &merger, err);
	while (ret >= 0 && (ret = merger_next(&merger, &record, err)) > 0)
		if (!is_left_out(query, record.sample) && !take(context, &record))
			break;
	merger_close(&merger);
	return ret < 0 ? ret : 0;
}

static int take_second(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct pebt_query *query = context;
	int ret = 0;

	if (!is_wanted(query, item))
		return 0;
	array_each (rereader, &query->rereaders)
		if (ret == 0 && rereader->take_chunk)
			ret = rereader->take_chunk(rereader->context, item, err);
	return ret == 0 && item->records ? give_records(query, item->records, err) : ret;
}

/*
 * Gives how many rereaders take part. Those of samples become the query's only analyses, and those
 * that stay out lose their `take_chunk`.
 */
static int begin_rereaders(struct pebt_query *query, struct decoding *decoding,
			   struct pebt_error *err)
{
	int count = 0;

	query->analyses.count = 0;
	array_each (rereader, &query->rereaders) {
		const struct pebt_analysis analysis = { .context = rereader->context,
							.take_sample = rereader->take_sample };
		int ret = rereader->begin ? rereader->begin(rereader->context, err) : 1;

		if (ret < 0)
			return ret;
		if (ret == 0) {
			rereader->take_chunk = NULL;
			continue;
		}
		if (rereader->take_sample && !array_append(&query->analyses, analysis))
			return error_no_memory(err);
		decoding->parts |= rereader->parts;
		count++;
	}
	decoding->records = query->analyses.count ? RECORDS_BRIEF : RECORDS_NONE;
	return count;
}

int query_reread(struct pebt_query *query, struct pebt_error *err)
{
	struct pass pass = { .decoding.left_out_events = query_left_out_events(query),
			     .take = take_second,
			     .context = query };
	int ret = begin_rereaders(query, &pass.decoding, err);

	if (ret > 0) {
		query->stage = QUERY_REREAD;
		inputs_rewind(&query->inputs);
		ret = pass_run(&query->inputs, &pass, err);
	}
	query_drop_rereaders(query);
	return ret;
}
