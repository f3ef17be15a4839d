/* SPDX-License-Identifier: MIT */
/* Tallies the sampled IPs of one batch. It runs on a worker thread. */
#include "format/read/batch_counts.h"

#include "base/error.h"
#include "model/samples.h"

static bool count_event(const struct batch *batch, uint32_t event, struct ip_sums *ips)
{
	for (struct sample_cursor at = { 0 }; sample_cursor_next(&at, batch, event);) {
		const struct slot_address *ip = batch_ip(batch, at.row);

		if (ip &&
		    !ip_sums_add(ips,
				 (struct ip_tally){
					 .at = *ip,
					 .count = at.repeat,
					 .weight = at.weight,
					 .event = event,
					 .is_exact = batch_get(batch, COLUMN_MODE, at.row) & 1 }))
			return false;
	}
	return ip_sums_flush(ips);
}

/* A walk would also have decoded the branches, which vouch for a file that has no build-id. */
static int load_sums(struct batch *batch, struct ip_sums *ips, struct pebt_error *err)
{
	int ret = batch_decode(batch, BATCH_BRANCHES_UNLESS_IDENTIFIED, err);

	if (ret == 0)
		ret = table_reader_load_table(&batch->reader, TABLE_IP_SUMS, err);
	return ret < 0 ? ret : ip_sums_load(ips, &batch->summary, &batch->reader.tables, err);
}

int batch_count_ips(struct batch *batch, bool always_walk, struct ip_sums *ips,
		    struct pebt_error *err)
{
	int ret;

	ip_sums_clear(ips);
	if (!always_walk && !batch->kept.count && batch_rows(batch, TABLE_IP_SUMS))
		return load_sums(batch, ips, err);
	ret = batch->chosen->samples ? batch_decode(batch, BATCH_PRIVILEGES | BATCH_IPS, err) : 0;
	array_each (summary, &batch->chosen->events)
		if (ret == 0 && !count_event(batch, (uint32_t)summary->event, ips))
			ret = error_no_memory(err);
	return ret;
}

int batch_is_plain(struct batch *batch, struct pebt_error *err)
{
	const struct pebt_recording *recording = &batch->stored.recording;
	int ret;

	if (batch_rows(batch, TABLE_FRAMES) || batch_rows(batch, TABLE_READINGS))
		return 0;
	array_each (summary, &batch->chosen->events)
		if (!summary->min_period ||
		    event_can_be_rewound(recording, recording->events[summary->event]) ||
		    recording->events[summary->event]->branch_filter & BRANCH_FILTER_CALL_STACK)
			return 0;
	ret = table_reader_load_table(&batch->reader, TABLE_CONTEXTS, err);
	for (size_t context = 0; ret == 0 && context < batch_context_count(batch); context++)
		if ((batch_context_numbered(batch, context).has &
		     (PEBT_HAS_IP | PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE)) != PEBT_HAS_IP)
			return 0;
	return ret < 0 ? ret : 1;
}
