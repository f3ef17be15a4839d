/* SPDX-License-Identifier: MIT */
/* The rules of the format that are too slow for every reader to check. */

#include "base/error.h"
#include "format/read/batch_counts.h"
#include "format/read/records.h"
#include "format/stacks/graph_decoder.h"

static bool is_marked(const struct batch *batch, const struct arc *arc)
{
	return batch_get(batch, COLUMN_STYLE_MARKS, arc->style) & MARK_FORWARD_REPEAT;
}

/*
 * Checks the MARK_FORWARD_REPEAT marks. Other readers trust them, since the check needs every
 * stack's run-time addresses.
 */
static bool marks_are_right(struct records *records, const struct batch *batch)
{
	const struct graph *graph = &batch->decoder.graph;
	struct pebt_record record;
	uint64_t end = 0, marked = 0;

	for (records_begin(records, batch); records_next(records, &record);) {
		const struct pebt_sample *sample = record.sample;
		const struct arc *newest;

		if (!sample || !sample->branch_count)
			continue;
		end += sample->branch_count;
		newest = batch_entry_arc(batch, end - 1);
		marked += is_marked(batch, newest);
		if (is_marked(batch, newest) != (newest->source == newest->node + 1 &&
						 sample->branches->to > sample->branches->from))
			return false;
	}
	for (size_t row = 0; row < graph->arcs.count; row++)
		marked -= is_marked(batch, &graph->arcs.items[row]) ? graph->arcs.items[row].count
								    : 0;
	return !marked;
}

static int check_ip_sums(struct batch *batch, struct pebt_error *err)
{
	struct ip_sums added = { 0 }, loaded = { 0 };
	int ret;

	if (!batch_rows(batch, TABLE_IP_SUMS) || batch->kept.count)
		return 0;
	ret = batch_count_ips(batch, true, &added, err);
	if (ret == 0)
		ret = batch_count_ips(batch, false, &loaded, err);
	if (ret == 0 && !ip_sums_agree(&added, &loaded))
		ret = error_set(err, PEBT_ECORRUPT, "the sums of IPs are not those of the samples");
	ip_sums_free(&added);
	ip_sums_free(&loaded);
	return ret;
}

/* The arcs' stored weights must have been loaded. */
static int check_weights(const struct batch *batch, struct pebt_error *err)
{
	const struct event_summary *owner = summary_owner_of_entries(&batch->summary);
	u64_array weights = { 0 };
	bool are_right = owner && event_summary_has_plain_periods(owner);

	if (!batch->reader.tables.columns[COLUMN_ARC_WEIGHT].count || batch->kept.count)
		return 0;
	if (!array_reset(&weights, batch_rows(batch, TABLE_ARCS)))
		return error_no_memory(err);
	for (struct sample_cursor at = { 0 };
	     are_right && sample_cursor_next(&at, batch, owner->event);)
		for (size_t entry = at.first; entry < at.end; entry++)
			weights.items[batch->walk.ranked
					      .items[batch_entry_numbers(batch)[entry]]] +=
				at.weight - owner->min_period;
	for (size_t row = 0; row < weights.count; row++)
		are_right &= weights.items[row] == batch_get(batch, COLUMN_ARC_WEIGHT, row);
	array_free(&weights);
	return are_right ? 0
			 : error_set(err, PEBT_ECORRUPT,
				     "the arcs' weights are not those of their uses");
}

int batch_check(struct batch *batch, struct records *records, struct pebt_error *err)
{
	int ret;

	if (!array_reset(&batch->object_numbers, batch->objects.count))
		return error_no_memory(err);
	if (!marks_are_right(records, batch))
		return error_set(err, PEBT_ECORRUPT,
				 "the marks of repeated entries do not fit the stacks");
	ret = graph_check_sums(&batch->decoder, &batch->reader, err);
	if (ret == 0)
		ret = table_reader_load(&batch->reader, COLUMN_ARC_WEIGHT, err);
	if (ret == 0)
		ret = check_weights(batch, err);
	return ret < 0 ? ret : check_ip_sums(batch, err);
}
