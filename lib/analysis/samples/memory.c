/* SPDX-License-Identifier: MIT */
#include "analysis/samples/memory.h"

#include "base/error.h"
#include "model/mappings.h"

enum {
	CACHE_LINE_SIZE = 64,
	SMALLEST_PAGE_SIZE = 4096,
};

static struct flag_count count_of(struct memory_flag flag, uint64_t samples)
{
	return (struct flag_count){ .known = flag.is_known ? samples : 0,
				    .found = flag.is_true ? samples : 0 };
}

static void add_flags(struct flag_count *sum, struct flag_count more)
{
	sum->known = saturating_add(sum->known, more.known);
	sum->found = saturating_add(sum->found, more.found);
}

static void add(struct memory_tally *sum, const struct memory_tally *more)
{
	tally_add(&sum->tally, &more->tally);
	sum->loads = saturating_add(sum->loads, more->loads);
	sum->stores = saturating_add(sum->stores, more->stores);
	add_flags(&sum->tlb_misses, more->tlb_misses);
	add_flags(&sum->locked, more->locked);
	add_flags(&sum->modified, more->modified);
}

static uint32_t add_data_group(struct memory_report *report, const struct pebt_sample *sample,
			       struct data_group data)
{
	uint64_t page_size = sample->data_page_size ? sample->data_page_size : SMALLEST_PAGE_SIZE;
	uint64_t key[4] = { pack_pair(data.event_kind, data.level) };
	uint32_t number;

	if (report->grouping != MEMORY_BY_LEVEL && sample->data_address) {
		data.has_address = true;
		data.address =
			sample->data_address -
			sample->data_address %
				(report->grouping == MEMORY_BY_PAGE ? page_size : CACHE_LINE_SIZE);
		data.has_pid = sample->has & PEBT_HAS_THREAD && data.address < KERNEL_HALF;
		data.pid = data.has_pid ? sample->pid : 0;
		data.object = sample->data_mapping ? sample->data_mapping->object : 0;
		key[1] = data.address;
		key[2] = pack_pair(sample->recording, (uint32_t)data.pid);
		key[3] = true;
	}
	number = key_table_add(&report->data_keys, &key);
	return number == report->data_groups.count && !array_append(&report->data_groups, data)
		       ? KEY_NONE
		       : number;
}

static bool count_sample(struct memory_report *report, const struct pebt_sample *sample,
			 uint32_t event_kind)
{
	struct data_source source = data_source_decode(sample->data_source);
	bool by_code = memory_is_grouped_by_code(report);
	uint64_t samples = sample_repeats(sample);
	struct memory_tally tally = {
		.tally = tally_of(samples, sample_weight(sample), 0,
				  saturating_multiply(sample->latency, samples)),
		.loads = source.is_load ? samples : 0,
		.stores = source.is_store ? samples : 0,
		.tlb_misses = count_of(source.misses_tlb, samples),
		.locked = count_of(source.is_locked, samples),
		.modified =
			count_of((struct memory_flag){ .is_known = source.snoop,
						       .is_true = source.snoop & SNOOP_MODIFIED },
				 samples),
	};
	uint32_t cell;

	if (!(source.is_load || source.is_store || source.level || sample->data_address) ||
	    (by_code && !(sample->has & PEBT_HAS_IP))) {
		report->other_samples++;
		return true;
	}
	cell = by_code ? sampled_ips_add(&report->ips, sample, event_kind)
		       : add_data_group(
				 report, sample,
				 (struct data_group){ .event_kind = event_kind,
						      .level = report->grouping == MEMORY_BY_LEVEL
								       ? source.level
								       : 0 });
	if (cell == KEY_NONE || !array_extend(&report->cells, cell + 1))
		return false;
	add(&report->cells.items[cell].tally, &tally);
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
	    !array_reset(&report->rows, by_code ? ips->groups.count : report->cells.count))
		return false;
	for (uint32_t cell = 0; cell < report->cells.count; cell++) {
		struct memory_row *row;

		if (by_code && ips->ips.items[cell].is_hidden)
			continue;
		row = &report->rows.items[by_code ? ips->ips.items[cell].group : cell];
		add(&row->tally, &report->cells.items[cell].tally);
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
		rank_key->names[0].number = data->address + data->level;
		rank_key->names[1].number = (uint32_t)data->pid;
	}
}

static int take_sample(void *report, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	return count_sample(report, sample, event_kind) ? 0 : error_no_memory(err);
}

int memory_report_join(struct memory_report *report, struct pebt_query *query,
		       struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = report,
						.take_sample = take_sample };

	report->ips.symbolizer = &query->symbolizer;
	report->ips.identities = &query->identities;
	return pebt_query_add(query, &analysis, err);
}

int memory_report_rank(struct memory_report *report, struct pebt_error *err)
{
	return make_rows(report) && rank(&(struct ranking_request){ .rows = report->rows.count,
								    .top = report->top,
								    .describe = describe,
								    .context = report },
					 report->ips.identities, &report->rankings)
		       ? 0
		       : error_no_memory(err);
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
	key_table_free(&report->data_keys);
	array_free(&report->data_groups);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
