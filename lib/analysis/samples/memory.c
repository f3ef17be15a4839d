/* SPDX-License-Identifier: MIT */
#include "analysis/samples/memory.h"

#include "base/error.h"
#include "model/data_source.h"
#include "model/mappings.h"

enum {
	SMALLEST_PAGE_SIZE = 4096,
};

enum {
	NO_IP = KEY_NONE - 1
};

struct data_key {
	uint64_t event_and_kind, address, owner;
};

static uint32_t add_group(struct memory_report *report, struct data_key key, struct data_group data)
{
	uint32_t number = key_table_add(&report->data_keys, &key);

	return number == report->data_groups.count && !array_append(&report->data_groups, data)
		       ? KEY_NONE
		       : number;
}

static void set_address(struct data_group *data, const struct pebt_sample *sample, uint64_t address)
{
	data->has_address = true;
	data->address = address;
	data->has_pid = sample->has & PEBT_HAS_THREAD && address < KERNEL_HALF;
	data->pid = data->has_pid ? sample->pid : 0;
}

static uint32_t add_data_group(struct memory_report *report, const struct pebt_sample *sample,
			       struct data_group data)
{
	uint64_t page_size = sample->data_page_size ? sample->data_page_size : SMALLEST_PAGE_SIZE;
	if (report->grouping != MEMORY_BY_LEVEL && sample->data_address) {
		set_address(&data, sample,
			    sample->data_address -
				    sample->data_address % (report->grouping == MEMORY_BY_PAGE
								    ? page_size
								    : CACHE_LINE_SIZE));
		data.name.object = sample->data_mapping ? sample->data_mapping->object : 0;
	}
	return add_group(
		report,
		(struct data_key){
			.event_and_kind =
				pack_pair(data.event_kind, data.level * 2U + data.has_address),
			.address = data.address,
			.owner = data.has_address ? pack_pair(sample->recording, (uint32_t)data.pid)
						  : 0 },
		data);
}

/* The stack, the heap and a file are one row each in all processes. Nameless mappings stay apart.
 */
static uint32_t add_named_group(struct memory_report *report, const struct pebt_sample *sample,
				struct data_group data)
{
	enum {
		FIELD,
		VARIABLE,
		NAMED_MAPPING,
		NAMELESS_MAPPING
	} kind = NAMED_MAPPING;
	struct data_key key = { 0 };

	if (!name_data(report->query, &report->loaded, sample, &data.name))
		return KEY_NONE;
	if (report->grouping == MEMORY_BY_VARIABLE)
		data.name.field = NULL;
	key.owner = data.name.object;
	if (data.name.field) {
		kind = FIELD;
		data.name = (struct data_name){ .field = data.name.field };
		key.address = data.name.field->offset;
		key.owner = string_table_add(&report->field_names, data.name.field->name);
	} else if (data.name.variable) {
		kind = VARIABLE;
		data.has_address = true;
		key.address = data.address = data.name.variable->span.address;
	} else if (sample->data_mapping &&
		   strcmp(catalog_object(report->ips.symbolizer->catalog, data.name.object)->path,
			  "//anon") == 0) {
		kind = NAMELESS_MAPPING;
		set_address(&data, sample, sample->data_mapping->start);
		key.address = data.address;
		key.owner = pack_pair(sample->recording, (uint32_t)data.pid);
	}
	key.event_and_kind = pack_pair(data.event_kind, kind);
	return key.owner == KEY_NONE && kind == FIELD ? KEY_NONE : add_group(report, key, data);
}

static uint32_t add_cell(struct memory_report *report, const struct pebt_sample *sample,
			 struct data_group data)
{
	uint32_t group, ip;
	uint64_t pair[1];

	if (memory_is_grouped_by_code(report))
		return sampled_ips_add(&report->ips, sample, data.event_kind);
	if (!memory_is_grouped_by_name(report))
		return add_data_group(report, sample, data);
	group = add_named_group(report, sample, data);
	ip = sample->has & PEBT_HAS_IP ? sampled_ips_add(&report->ips, sample, data.event_kind)
				       : NO_IP;
	*pair = pack_pair(group, ip);
	return group == KEY_NONE || ip == KEY_NONE ? KEY_NONE
						   : key_table_add(&report->pairs, &pair);
}

static uint64_t pair_of(const struct memory_report *report, uint32_t cell)
{
	return ((const uint64_t *)key_table_keys(&report->pairs))[cell];
}

static bool count_sample(struct memory_report *report, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	struct data_source source = data_source_decode(sample->data_source);
	struct memory_tally tally = memory_tally_of(sample);
	uint64_t samples = tally.tally.count;
	uint32_t cell;

	if (!(source.is_load || source.is_store || source.level || sample->data_address) ||
	    (memory_is_grouped_by_code(report) && !(sample->has & PEBT_HAS_IP))) {
		report->other_samples++;
		return true;
	}
	cell = add_cell(report, sample,
			(struct data_group){
				.event_kind = event_kind,
				.level = report->grouping == MEMORY_BY_LEVEL ? source.level : 0 });
	if (cell == KEY_NONE || !array_extend(&report->cells, cell + 1))
		return false;
	memory_tally_add(&report->cells.items[cell].tally, &tally);
	buffer_clear(&report->bin);
	if (sample->latency)
		bins_put(&report->bin, sample->latency, samples);
	return !report->bin.failed &&
	       histograms_add(&report->latencies, cell, report->bin.data, report->bin.size);
}

static bool make_rows(struct memory_report *report)
{
	struct sampled_ips *ips = &report->ips;
	bool by_code = memory_is_grouped_by_code(report);

	if (!sampled_ips_group(ips, report->grouping == MEMORY_BY_FUNCTION ? CODE_BY_FUNCTION
									   : CODE_BY_INSTRUCTION) ||
	    !array_reset(&report->rows, by_code ? ips->groups.count : report->data_groups.count))
		return false;
	for (uint32_t cell = 0; cell < report->cells.count; cell++) {
		struct memory_row *row;

		if (by_code && ips->ips.items[cell].is_hidden)
			continue;
		if (memory_is_grouped_by_name(report))
			row = &report->rows.items[pair_of(report, cell) >> 32];
		else
			row = &report->rows.items[by_code ? ips->ips.items[cell].group : cell];
		memory_tally_add(&row->tally, &report->cells.items[cell].tally);
		report->cells.items[cell].next_in_row = row->first_cell;
		row->first_cell = cell + 1;
	}
	return true;
}

static uint64_t score(const struct memory_tally *tally, enum memory_order order)
{
	switch (order) {
	case MEMORY_ORDER_MEAN_LATENCY:
		return ratio_score(tally->tally.cycles, tally->tally.timed);
	case MEMORY_ORDER_SAMPLES:
		return tally->tally.count;
	case MEMORY_ORDER_TLB_MISSES:
		return tally->tlb_misses.found;
	case MEMORY_ORDER_LOCKED:
		return tally->locked.found;
	case MEMORY_ORDER_MODIFIED:
		return tally->modified.found;
	default:
		return tally->tally.cycles;
	}
}

static void describe(const void *context, uint32_t row, struct rank_key *rank_key)
{
	const struct memory_report *report = context;

	rank_key->tally = report->rows.items[row].tally.tally;
	rank_key->score = score(&report->rows.items[row].tally, report->order);
	if (memory_is_grouped_by_code(report)) {
		const struct code_group *group = &report->ips.groups.items[row];

		rank_key->event_kind = group->event_kind;
		rank_key->names[0].path = symbolizer_path(report->ips.symbolizer, group->location);
		rank_key->names[0].number = group->location.offset;
	} else {
		const struct data_group *data = &report->data_groups.items[row];

		rank_key->event_kind = data->event_kind;
		if (data->name.field)
			rank_key->names[0].path = data->name.field->name;
		else if (memory_is_grouped_by_name(report))
			rank_key->names[0].path = symbolizer_path(
				report->ips.symbolizer, location_in(data->name.object << 1, 0));
		rank_key->names[0].number =
			data->name.field ? data->name.field->offset : data->address + data->level;
		rank_key->names[1].number = (uint32_t)data->pid;
	}
}

static int take_sample(void *report, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	return count_sample(report, sample, event_kind) ? 0 : error_no_memory(err);
}

static int survey_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
			 struct pebt_error *err)
{
	struct memory_report *report = context;

	(void)event_kind;
	report->has_accesses |= sample->has & (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE);
	return !sample->data_address || loaded_objects_add(&report->loaded, sample)
		       ? 0
		       : error_no_memory(err);
}

int memory_report_join(struct memory_report *report, struct pebt_query *query,
		       struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = report,
						.take_sample = memory_is_grouped_by_name(report)
								       ? survey_sample
								       : take_sample };

	report->query = query;
	query->will_reread |= memory_is_grouped_by_name(report);

	report->ips.symbolizer = &query->symbolizer;
	report->ips.identities = &query->identities;
	return pebt_query_add(query, &analysis, err);
}

int memory_report_rank(struct memory_report *report, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = report,
						.take_sample = take_sample };
	int ret = report->has_accesses ? query_reread(report->query, &analysis, err) : 0;

	if (ret < 0)
		return ret;
	return make_rows(report) && rank(&(struct ranking_request){ .rows = report->rows.count,
								    .top = report->top,
								    .describe = describe,
								    .context = report },
					 report->ips.identities, &report->rankings)
		       ? 0
		       : error_no_memory(err);
}

struct code_label memory_report_code(const struct memory_report *report, uint32_t row)
{
	const struct memory_cell *cells = report->cells.items;
	uint32_t best = KEY_NONE;

	if (memory_is_grouped_by_code(report))
		return sampled_ips_label(&report->ips, row);
	if (!memory_is_grouped_by_name(report))
		return (struct code_label){ 0 };
	for (uint32_t cell = report->rows.items[row].first_cell; cell--;
	     cell = cells[cell].next_in_row) {
		uint32_t ip = (uint32_t)pair_of(report, cell);

		if (ip != NO_IP && !report->ips.ips.items[ip].is_hidden &&
		    (best == KEY_NONE ||
		     memory_tally_compare(&cells[cell].tally, &cells[best].tally) <= 0))
			best = cell;
	}
	return best == KEY_NONE
		       ? (struct code_label){ 0 }
		       : sampled_ips_label(
				 &report->ips,
				 report->ips.ips.items[(uint32_t)pair_of(report, best)].group);
}

bool memory_report_latency(const struct memory_report *report, uint32_t row, struct spread *latency)
{
	sort_list bins = { 0 };
	bool ok = true;

	for (uint32_t cell = report->rows.items[row].first_cell; ok && cell;
	     cell = report->cells.items[cell - 1].next_in_row)
		ok = histograms_gather(&report->latencies, cell - 1, &bins);
	ok = spread_of(&bins, latency) && ok;
	array_free(&bins);
	return ok;
}

void memory_report_free(struct memory_report *report)
{
	sampled_ips_free(&report->ips);
	array_free(&report->cells);
	histograms_free(&report->latencies);
	buffer_free(&report->bin);
	loaded_objects_free(&report->loaded);
	string_table_free(&report->field_names);
	key_table_free(&report->data_keys);
	key_table_free(&report->pairs);
	array_free(&report->data_groups);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
