/* SPDX-License-Identifier: MIT */
#include "analysis/samples/threads.h"

#include <string.h>

#include "base/error.h"
#include "model/events.h"
#include "model/samples.h"

static bool name_row(struct thread_report *report, struct thread_row *row,
		     const struct pebt_sample *sample)
{
	bool is_main_thread = sample->pid == sample->tid;

	if (!sample->comm || (row->has_main_threads_comm && !is_main_thread))
		return true;
	row->has_main_threads_comm = is_main_thread;
	if (!row->comm || strcmp(row->comm, sample->comm) != 0)
		row->comm = string_table_intern(&report->comms, sample->comm);
	return row->comm;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct thread_report *report = context;
	const struct thread_row new_row = { .event_kind = event_kind,
					    .recording = sample->recording,
					    .has_ids = sample->has & PEBT_HAS_THREAD,
					    .pid = sample->pid,
					    .tid = report->by_process ? 0 : sample->tid };
	const uint64_t key[] = { pack_pair(event_kind, new_row.recording),
				 pack_pair((uint32_t)new_row.pid, (uint32_t)new_row.tid),
				 new_row.has_ids };
	uint32_t number;

	/* In a trace of counts, the other samples count branches. */
	if (!(sample->has & PEBT_HAS_IP) &&
	    event_is_counted(identities_event(report->identities, event_kind)))
		return 0;
	number = key_table_add(&report->keys, &key);
	if (number == KEY_NONE ||
	    (number == report->rows.count && !array_append(&report->rows, new_row)) ||
	    !name_row(report, &report->rows.items[number], sample))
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
	rank_key->names[1].number = pack_pair((uint32_t)row->pid, (uint32_t)row->tid);
}

bool thread_report_rank(struct thread_report *report)
{
	return rank(&(struct ranking_request){ .rows = report->rows.count,
					       .top = report->top,
					       .describe = describe,
					       .context = report },
		    report->identities, &report->rankings);
}

void thread_report_free(struct thread_report *report)
{
	key_table_free(&report->keys);
	string_table_free(&report->comms);
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
