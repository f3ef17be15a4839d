/* SPDX-License-Identifier: MIT */
#include "analysis/samples/threads.h"

#include <string.h>

#include "base/error.h"
#include "base/sort.h"
#include "model/events.h"
#include "model/samples.h"

static bool name_row(struct thread_report *report, struct thread_row *row,
		     const struct pebt_sample *sample)
{
	bool is_main_thread = sample->pid == sample->tid;

	if (!sample->comm || (row->has_main_threads_comm && !is_main_thread))
		return true;
	row->has_main_threads_comm = is_main_thread;
	return string_table_keep(&report->comms, &row->comm, sample->comm);
}

/* KEY_NONE when memory runs out. */
static uint32_t find_row(struct thread_report *report, struct thread_row row)
{
	const uint64_t key[] = { pack_pair(row.event_kind, row.recording),
				 pack_pair((uint32_t)row.pid, (uint32_t)row.tid),
				 pack_pair(row.region, row.has_ids) };
	uint32_t number = key_table_add(&report->keys, &key);

	return number == report->rows.count && !array_append(&report->rows, row) ? KEY_NONE
										 : number;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct thread_report *report = context;
	const struct pebt_recording *recording =
		catalog_recording(report->identities->catalog, sample->recording);
	struct thread_row row = { .event_kind = event_kind, .recording = sample->recording };
	uint32_t number;

	/* Of true counts, only the samples with an IP count instructions once. */
	if (sample_is_context(sample) ||
	    (!(sample->has & PEBT_HAS_IP) && event_is_counted(recording->events[sample->event])))
		return 0;
	if (report->grouping == GROUP_BY_REGION) {
		row.region =
			region_numbered(recording, sample->region) ? (uint32_t)sample->region : 0;
	} else {
		row.has_ids = sample->has & PEBT_HAS_THREAD;
		row.pid = sample->pid;
		row.tid = report->grouping == GROUP_BY_THREAD ? sample->tid : 0;
	}
	number = find_row(report, row);
	if (number == KEY_NONE || !name_row(report, &report->rows.items[number], sample))
		return error_no_memory(err);
	tally_add(&report->rows.items[number].tally,
		  &(struct tally){ .count = sample_repeats(sample),
				   .weight = sample_weight(sample) });
	report->lacks_periods |= !sample->period;
	return 0;
}

int thread_report_join(struct thread_report *report, struct pebt_query *query,
		       struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = report,
						.take_sample = take_sample };

	report->identities = query_identities(query);
	return pebt_query_add(query, &analysis, err);
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct thread_report *report = context;
	const struct thread_row *row = &report->rows.items[number];

	rank_key->event_kind = row->event_kind;
	rank_key->tally = row->tally;
	rank_key->score = report->sorts_by_samples ? row->tally.count : row->tally.weight;
	rank_key->names[0].number = row->recording;
	rank_key->names[1].number = pack_pair((uint32_t)row->pid, (uint32_t)row->tid) + row->region;
}

/* Gives the row of the region that a row's was entered in. KEY_NONE when memory runs out. */
static uint32_t find_parent(struct thread_report *report, struct thread_row row)
{
	const struct pebt_recording *recording =
		catalog_recording(report->identities->catalog, row.recording);

	return find_row(report,
			(struct thread_row){ .event_kind = row.event_kind,
					     .recording = row.recording,
					     .region = region_parent(recording, row.region) });
}

static bool is_nested(const struct thread_report *report, const struct thread_row *row)
{
	return row->region &&
	       region_parent(catalog_recording(report->identities->catalog, row->recording),
			     row->region);
}

/* A region's number is greater than its parent's, so the greatest are added first. */
static bool add_up_regions(struct thread_report *report)
{
	sort_list nested = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < report->rows.count; i++) {
		struct thread_row *row = &report->rows.items[i];
		const struct sort_item item = { .key = ~(uint64_t)row->region, .value = i };

		row->total_weight = row->tally.weight;
		if (is_nested(report, row))
			ok = array_append(&nested, item) && find_parent(report, *row) != KEY_NONE;
	}
	ok = ok && sort_items(nested.items, nested.count);
	for (size_t i = 0; ok && i < nested.count; i++) {
		struct thread_row row = report->rows.items[nested.items[i].value];
		uint32_t parent = find_parent(report, row);

		ok = parent != KEY_NONE;
		if (ok)
			report->rows.items[parent].total_weight = saturating_add(
				report->rows.items[parent].total_weight, row.total_weight);
	}
	array_free(&nested);
	return ok;
}

bool thread_report_rank(struct thread_report *report)
{
	return add_up_regions(report) && rank(&report->rankings, report->identities,
					      report->rows.count, report->top, describe, report);
}

void thread_report_free(struct thread_report *report)
{
	key_table_free(&report->keys);
	string_table_free(&report->comms);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
