/* SPDX-License-Identifier: MIT */
#include "analysis/samples/memory.h"

#include "base/error.h"
#include "model/data_source.h"
#include "model/events.h"
#include "model/samples.h"

enum {
	NO_IP = KEY_NONE - 1
};

static uint32_t add_cell(struct memory_report *report, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	uint32_t group, ip;
	uint64_t pair[1];

	if (memory_is_grouped_by_code(report))
		return sampled_ips_add(&report->ips, sample, event_kind);
	group = data_groups_add(&report->groups, report->grouping, sample, event_kind);
	if (!memory_is_grouped_by_name(report))
		return group;
	ip = sample->has & PEBT_HAS_IP ? sampled_ips_add(&report->ips, sample, event_kind) : NO_IP;
	*pair = pack_pair(group, ip);
	return group == KEY_NONE || ip == KEY_NONE ? KEY_NONE
						   : key_table_add(&report->pairs, &pair);
}

static uint64_t pair_of(const struct memory_report *report, uint32_t cell)
{
	return ((const uint64_t *)key_table_keys(&report->pairs))[cell];
}

static bool is_access(const struct pebt_sample *sample)
{
	struct data_source source;

	if (sample->data_address)
		return true;
	source = data_source_decode(sample->data_source);
	return source.is_load || source.is_store || source.level;
}

static bool count_sample(struct memory_report *report, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	uint32_t cell;

	if (!is_access(sample) ||
	    (memory_is_grouped_by_code(report) && !(sample->has & PEBT_HAS_IP))) {
		report->other_samples +=
			!event_is_exact(pebt_query_event(report->groups.query, event_kind));
		return true;
	}
	cell = add_cell(report, sample, event_kind);
	if (cell == KEY_NONE || !array_extend(&report->cells, cell + 1))
		return false;
	report->cells.items[cell].weight =
		saturating_add(report->cells.items[cell].weight, sample_weight(sample));
	buffer_clear(&report->bin);
	bins_put(&report->bin, access_of_sample(sample), sample_repeats(sample));
	return !report->bin.failed &&
	       histograms_add(&report->accesses, cell, report->bin.data, report->bin.size);
}

static void count_lines(const struct pebt_sample *sample, struct census *census)
{
	const uint64_t key[] = { cache_line_at(sample->data_address).address,
				 sample->data_address < KERNEL_HALF ? (uint32_t)sample->pid : 0 };

	if (sample->data_address)
		census_add(census, KEY_WORDS(&key));
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct memory_report *report = context;

	if (report->cells.count > MAX_MEMORY_ROWS ||
	    (report->grouping == MEMORY_BY_CACHE_LINE &&
	     query_passes_limit(report->groups.query, &report->limit, report->cells.count)))
		return refuse_memory_rows(err);
	return count_sample(report, sample, event_kind) ? 0 : error_no_memory(err);
}

static int survey_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
			 struct pebt_error *err)
{
	struct memory_report *report = context;

	(void)event_kind;
	report->has_accesses |= sample->has & (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE);
	return !sample->data_address || loaded_objects_add(&report->groups.loaded, sample)
		       ? 0
		       : error_no_memory(err);
}

static int has_accesses(void *report, struct pebt_error *err)
{
	(void)err;
	return ((const struct memory_report *)report)->has_accesses;
}

int memory_report_join(struct memory_report *report, struct pebt_query *query,
		       struct pebt_error *err)
{
	struct pebt_analysis analysis = { .size = sizeof(analysis),
					  .context = report,
					  .take_sample = take_sample };
	const struct rereader once_named = { .begin = has_accesses,
					     .take_sample = take_sample,
					     .context = report };
	int ret;

	report->groups.query = query;
	report->limit = limit_of_memory_rows(count_lines);
	report->ips.symbolizer = query_symbolizer(query);
	report->ips.identities = query_identities(query);
	if (!memory_is_grouped_by_name(report))
		return pebt_query_add(query, &analysis, err);
	analysis.take_sample = survey_sample;
	ret = query_add_summing(query, &analysis, err);
	return ret < 0 ? ret : query_add_rereader(query, once_named, err);
}

static bool make_rows(struct memory_report *report)
{
	struct sampled_ips *ips = &report->ips;
	bool by_code = memory_is_grouped_by_code(report);

	if (!sampled_ips_group(ips, report->grouping == MEMORY_BY_FUNCTION ? CODE_BY_FUNCTION
									   : CODE_BY_INSTRUCTION) ||
	    !array_reset(&report->first_cells,
			 by_code ? ips->groups.count : report->groups.keys.count))
		return false;
	for (uint32_t cell = 0; cell < report->cells.count; cell++) {
		uint64_t row = by_code                             ? ips->ips.items[cell].group
			       : memory_is_grouped_by_name(report) ? pair_of(report, cell) >> 32
								   : cell;

		if (by_code && ips->ips.items[cell].is_hidden)
			continue;
		report->cells.items[cell].next_in_row = report->first_cells.items[row];
		report->first_cells.items[row] = cell + 1;
	}
	return true;
}

/* Appends its accesses to `bins`. */
static struct memory_tally tally_of_cell(struct memory_report *report, uint32_t cell)
{
	struct memory_tally sum = { .tally.weight = report->cells.items[cell].weight };
	size_t first = report->bins.count;

	report->failed |= !histograms_gather(&report->accesses, cell, &report->bins);
	for (size_t i = first; i < report->bins.count; i++) {
		struct memory_tally tally =
			access_tally(report->bins.items[i].key, report->bins.items[i].value);

		memory_tally_add(&sum, &tally);
	}
	return sum;
}

/* Leaves its accesses in `bins`, and the IP of its costliest cell, if it is named data, in `ip`. */
static struct memory_tally tally_of_row(struct memory_report *report, uint32_t row, uint32_t *ip)
{
	struct memory_tally sum = { 0 }, greatest = { 0 };

	report->bins.count = 0;
	*ip = NO_IP;
	for (uint32_t cell = report->first_cells.items[row]; cell--;
	     cell = report->cells.items[cell].next_in_row) {
		struct memory_tally tally = tally_of_cell(report, cell);
		uint32_t own =
			memory_is_grouped_by_name(report) ? (uint32_t)pair_of(report, cell) : NO_IP;

		memory_tally_add(&sum, &tally);
		if (own != NO_IP && !report->ips.ips.items[own].is_hidden &&
		    memory_tally_compare(&tally, &greatest) <= 0) {
			greatest = tally;
			*ip = own;
		}
	}
	return sum;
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
	struct memory_report *report = *(struct memory_report *const *)context;
	uint32_t ip;
	struct memory_tally tally = tally_of_row(report, row, &ip);

	rank_key->tally = tally.tally;
	rank_key->score = score(&tally, report->order);
	if (memory_is_grouped_by_code(report)) {
		const struct code_group *group = &report->ips.groups.items[row];

		rank_key->event_kind = group->event_kind;
		rank_key->names[0].path = symbolizer_path(report->ips.symbolizer, group->location);
		rank_key->names[0].number = group->location.offset;
	} else {
		struct data_group data = data_groups_get(&report->groups, row);

		rank_key->event_kind = data.event_kind;
		if (data.name.field)
			rank_key->names[0].path = data.name.field->name;
		else if (memory_is_grouped_by_name(report))
			rank_key->names[0].path =
				symbolizer_path(report->ips.symbolizer,
						(struct location){ .object = data.name.object });
		rank_key->names[0].number =
			data.name.field ? data.name.field->offset : data.address + data.level;
		rank_key->names[1].number = (uint32_t)data.pid;
	}
}

int memory_report_rank(struct memory_report *report, struct pebt_error *err)
{
	int ret = query_reread(report->groups.query, err);

	if (ret < 0)
		return ret;
	return make_rows(report) &&
			       rank(&report->rankings, report->ips.identities,
				    report->first_cells.count, report->top, describe, &report) &&
			       !report->failed
		       ? 0
		       : error_no_memory(err);
}

struct memory_row memory_report_row(struct memory_report *report, uint32_t number)
{
	uint32_t ip;
	struct memory_row row = { .tally = tally_of_row(report, number, &ip) };
	size_t timed = 0;

	array_each (bin, &report->bins)
		if (access_latency(bin->key))
			report->bins.items[timed++] =
				(struct sort_item){ .key = access_latency(bin->key),
						    .value = bin->value };
	report->bins.count = timed;
	report->failed |= !spread_of(&report->bins, &row.latency);
	if (memory_is_grouped_by_code(report))
		row.code = sampled_ips_label(&report->ips, number);
	else
		row.data = data_groups_get(&report->groups, number);
	if (ip != NO_IP)
		row.code = sampled_ips_label(&report->ips, report->ips.ips.items[ip].group);
	return row;
}

void memory_report_free(struct memory_report *report)
{
	sampled_ips_free(&report->ips);
	array_free(&report->cells);
	histograms_free(&report->accesses);
	buffer_free(&report->bin);

	array_free(&report->bins);
	data_groups_free(&report->groups);
	key_table_free(&report->pairs);
	array_free(&report->first_cells);
	rankings_free(&report->rankings);
}
