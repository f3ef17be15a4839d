/* SPDX-License-Identifier: MIT */
#include "base/error.h"
#include "export/dataset/tables.h"
#include "model/data_source.h"
#include "model/samples.h"
#include "program/stacks/readings.h"
#include "program/stacks/sampled_ips.h"

struct named_ip {
	struct place place;
	bool is_exact;
	bool is_hidden; /* by the selection */
};

/* Names the IPs of samples as they come, each once, and where `pebt hot` puts them. */
struct named_ips {
	const struct row_source *source;
	ARRAY(struct named_ip) names;
	struct sampled_ips all, newest;
};

/* A name does not depend on the event. */
static uint32_t add_ip(struct sampled_ips *list, struct pebt_query *query,
		       const struct pebt_sample *sample)
{
	list->symbolizer = query_symbolizer(query);
	list->identities = query_identities(query);
	return sampled_ips_add(list, sample, 0);
}

/* Grouping undoes the skid of early PEBS. It takes a whole list, so it gets a list of one. */
static int add_name(struct named_ips *ips, const struct pebt_sample *sample, struct pebt_error *err)
{
	struct pebt_query *query = ips->source->query;
	const struct grouped_ip *ip;
	struct symbolized where;

	if (query_catalog(query)->objects.count >= ips->source->build_ids.count)
		return error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				 query_name(query));
	key_table_clear(&ips->newest.keys);
	if (add_ip(&ips->newest, query, sample) == KEY_NONE ||
	    !sampled_ips_group(&ips->newest, CODE_BY_OBJECT) ||
	    !array_reserve(&ips->names, ips->names.count + 1))
		return error_no_memory(err);
	ip = ips->newest.ips.items;
	where = symbolize(query_symbolizer(query), ip->location);
	ips->names.items[ips->names.count++] = (struct named_ip){
		.place = place_of(ips->source, ip->location.object, &where,
				  symbolize_origin(query_symbolizer(query), &where)),
		.is_exact = ip->is_exact,
		.is_hidden = ip->is_hidden
	};
	return 0;
}

/* For a sample that has an IP. The result lives until the next call; NULL on failure. */
static const struct named_ip *
named_ips_find(struct named_ips *ips, const struct pebt_sample *sample, struct pebt_error *err)
{
	uint32_t number = add_ip(&ips->all, ips->source->query, sample);
	int ret = number == KEY_NONE           ? error_no_memory(err)
		  : number == ips->names.count ? add_name(ips, sample, err)
					       : 0;

	return ret < 0 ? NULL : &ips->names.items[number];
}

static void named_ips_free(struct named_ips *ips)
{
	array_free(&ips->names);
	sampled_ips_free(&ips->all);
	sampled_ips_free(&ips->newest);
}

struct lister {
	const struct row_source *source;
	struct parquet file;
	struct time_span *times;
	struct named_ips ips;
	struct readings readings;

	/* A cell's text must outlive its sample. */
	struct string_table comms;
	const char *comm;
	struct level_name levels[2 * LEVEL_IS_MISSED];
};

static const struct named_ip nowhere;

/* Most samples have the last one's. False when memory runs out. */
static bool keep_comm(struct lister *lister, const char *comm)
{
	if (!comm || !lister->comm || strcmp(comm, lister->comm) != 0)
		lister->comm = comm ? string_table_intern(&lister->comms, comm) : NULL;
	return lister->comm || !comm;
}

/* `period` is 0 if it is not known. */
static void describe(struct lister *lister, const struct pebt_sample *sample,
		     const struct named_ip *ip, const struct pebt_event *event, uint64_t period)
{
	struct result_table *table = &lister->file.table;
	uint8_t level = sample->has & PEBT_HAS_DATA_SOURCE
				? data_source_decode(sample->data_source).level
				: 0;
	const struct pebt_region *region =
		region_numbered(lister->source->recording, sample->region);

	event_columns(table, lister->source, event);
	COUNT_COLUMN(table, "time", sample->has & PEBT_HAS_TIME, sample->time);
	ID_COLUMN(table, "pid", sample->has & PEBT_HAS_THREAD, sample->pid);
	ID_COLUMN(table, "tid", sample->has & PEBT_HAS_THREAD, sample->tid);
	COUNT_COLUMN(table, "cpu", sample->has & PEBT_HAS_CPU, sample->cpu);
	TEXT_COLUMN(table, "comm", lister->comm);
	TEXT_COLUMN(table, "privilege", privilege_name(sample->privilege));
	COUNT_COLUMN(table, "samples", true, sample_repeats(sample));
	COUNT_COLUMN(table, "period", period, period);
	BOOLEAN_COLUMN(table, "exact", sample->has & PEBT_HAS_IP, ip->is_exact);
	place_columns(table, "addr", &ip->place);
	ADDRESS_COLUMN(table, "data_address", sample->has & PEBT_HAS_DATA_ADDRESS,
		       sample->data_address);
	/* A latency of 0 was not measured. */
	COUNT_COLUMN(table, "latency", sample->latency, sample->latency);
	TEXT_COLUMN(table, "level", unless_empty(lister->levels[level].text));
	TEXT_COLUMN(table, "region", region ? region->name : NULL);
}

static int add_row(struct lister *lister, const struct pebt_sample *sample,
		   const struct named_ip *ip, uint32_t event_kind, uint64_t period,
		   struct pebt_error *err)
{
	if (event_kind == KEY_NONE || !keep_comm(lister, sample->comm))
		return error_no_memory(err);
	describe(lister, sample, ip,
		 identities_event(query_identities(lister->source->query), event_kind), period);
	return parquet_end_row(&lister->file) ? 0 : error_copy(err, &lister->file.error);
}

/* Each other event of a group gets a row too, of what it has counted since the last sample. */
static int add_readings(struct lister *lister, const struct pebt_sample *sample,
			const struct named_ip *ip, struct pebt_error *err)
{
	struct identities *identities = query_identities(lister->source->query);
	int ret = readings_take(&lister->readings,
				catalog_recording(identities->catalog, sample->recording), sample)
			  ? 0
			  : error_no_memory(err);

	for (uint32_t i = 0; ret == 0 && !ip->is_hidden && i < sample->counter_count; i++) {
		uint32_t event = (uint32_t)sample->counters[i].event;

		if (event != sample->event && lister->readings.rises.items[i])
			ret = add_row(lister, sample, ip,
				      identities_event_kind(identities, sample->recording, event),
				      lister->readings.rises.items[i], err);
	}
	return ret;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct lister *lister = context;
	bool has_ip = sample->has & PEBT_HAS_IP;
	const struct named_ip *ip = has_ip ? named_ips_find(&lister->ips, sample, err) : &nowhere;
	int ret = 0;

	if (!ip)
		return -(int)err->code;
	/* True counts of branches have another table, and contexts repeat the instructions. */
	if (!has_ip && event_is_exact(pebt_query_event(lister->source->query, event_kind)))
		return 0;
	if (sample->has & PEBT_HAS_TIME) {
		lister->times->first = min_u64(lister->times->first, sample->time);
		lister->times->last = max_u64(lister->times->last, sample->time);
	}
	if (!ip->is_hidden)
		ret = add_row(lister, sample, ip, event_kind,
			      sample->period ? sample_weight(sample) : 0, err);
	return ret == 0 && has_ip && sample->counter_count ? add_readings(lister, sample, ip, err)
							   : ret;
}

int write_samples_table(struct table_file *table, const struct row_source *source,
			struct time_span *times, struct pebt_error *err)
{
	struct lister lister = {
		.source = source, .times = times, .file.table.is_blank = true, .ips.source = source
	};
	const struct rereader rereader = { .take_sample = take_sample, .context = &lister };
	uint64_t most_rows =
		saturating_multiply(query_samples(source->query), source->recording->event_count);
	int ret;

	describe(&lister, &(struct pebt_sample){ 0 }, &nowhere, NULL, 0);
	ret = parquet_begin(&lister.file, &table->sink, most_rows, err);
	if (ret < 0)
		return ret;
	*times = (struct time_span){ .first = UINT64_MAX };
	for (size_t level = 0; level < COUNT_OF(lister.levels); level++)
		lister.levels[level] = memory_level_name((uint8_t)level);
	ret = query_add_rereader(source->query, rereader, err);
	if (ret == 0)
		ret = query_reread(source->query, err);
	ret = table_file_end(table, &lister.file, ret, err);
	named_ips_free(&lister.ips);
	readings_free(&lister.readings);
	string_table_free(&lister.comms);
	return ret;
}
