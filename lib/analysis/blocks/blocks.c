/* SPDX-License-Identifier: MIT */
#include "analysis/blocks/blocks.h"

/*
 * Whether the range `exit` starts at the first of these blocks. Cycles are measured for a whole
 * range, so a longer range's cycles do not apply.
 */
static bool is_whole(const struct block_counts *counts, const struct counted_blocks *counted,
		     uint32_t exit)
{
	return counts->sound.items[exit].blocks.first == counted->blocks.first;
}

static struct tally taken_tally(const struct block_counts *counts,
				const struct counted_blocks *counted)
{
	struct tally sum = { 0 }, source = block_counts_source_tally(counts, counted);

	for (uint32_t exit = counted->first_exit; exit < counted->first_exit + counted->exit_count;
	     exit++) {
		struct tally tally = sound_range_of(counts, exit).tally;

		if (!is_whole(counts, counted, exit))
			tally.cycles = tally.timed = 0;
		tally_add(&sum, &tally);
	}
	if (source.predictions) {
		sum.mispredicts = source.mispredicts;
		sum.predictions = source.predictions;
	}
	return sum;
}

static uint64_t score(const struct counted_blocks *counted, const struct tally *tally,
		      enum block_order order)
{
	switch (order) {
	case BLOCK_ORDER_COUNT:
		return tally->count;
	case BLOCK_ORDER_INSTRUCTIONS:
		return saturating_multiply(tally->weight, counted_blocks_instructions(counted));
	case BLOCK_ORDER_MISPREDICTS:
		return tally->mispredicts;
	case BLOCK_ORDER_MEAN_CYCLES:
		return ratio_score(tally->cycles, tally->timed);
	case BLOCK_ORDER_TOTAL_CYCLES:
		return tally->cycles;
	default:
		return tally->weight;
	}
}

static void describe(const void *context, uint32_t row, struct rank_key *rank_key)
{
	const struct block_report *report = context;
	const struct counted_blocks *counted = &report->rows->items[row];
	struct span span = counted_blocks_span(counted);

	rank_key->is_hidden = !counted_blocks_are_shown(report->counts, counted);
	rank_key->event_kind = counted->event_kind;
	if (report->order >= BLOCK_ORDER_MISPREDICTS)
		rank_key->tally = taken_tally(report->counts, counted);
	rank_key->tally.count = counted->count;
	rank_key->tally.weight = counted->weight;
	rank_key->score = score(counted, &rank_key->tally, report->order);
	rank_key->names[0].path = dso_path(counted->graph->dso);
	rank_key->names[0].number = span.address;
	rank_key->names[1].number = span.size;
}

bool block_report_make(struct block_report *report)
{
	report->rows = report->grouping == BY_RANGE ? &report->ranges : &report->counts->blocks;
	return (report->grouping == BY_BLOCK ||
		block_counts_list_ranges(report->counts, &report->ranges)) &&
	       rank(&report->rankings, report->counts->counts->identities, report->rows->count,
		    report->top, describe, report);
}

static int compare_successors(const void *a_item, const void *b_item)
{
	const struct successor *a = a_item, *b = b_item;
	int order = compare_u64(b->weight, a->weight);

	if (!order)
		order = strcmp(a->where.object ? a->where.object : "",
			       b->where.object ? b->where.object : "");
	if (!order)
		order = compare_u64(a->where.address, b->where.address);
	return order ? order : a->is_taken - b->is_taken;
}

static bool find_successors(struct block_row *row, const struct block_counts *counts)
{
	struct successor next = { .count = row->counted->count - row->taken.count,
				  .weight = row->counted->weight - row->taken.weight };

	row->successors.count = 0;
	if (next.count)
		next.where = symbolize_in(row->start.dso, span_end(row->span));
	if (!counted_blocks_edges(counts, row->counted, &row->edges) ||
	    (next.count && !array_append(&row->successors, next)))
		return false;
	array_each (edge, &row->edges) {
		struct location target =
			branch_table_branch(&counts->counts->branches, edge->branch).to;

		next = (struct successor){ .where = symbolize(counts->symbolizer, target),
					   .is_taken = true,
					   .count = edge->tally.count,
					   .weight = edge->tally.weight };
		if (!array_append(&row->successors, next))
			return false;
	}
	array_sort(&row->successors, compare_successors);
	return true;
}

static bool find_cycles(struct block_row *row, const struct block_counts *counts)
{
	const struct counted_blocks *counted = row->counted;

	row->scratch.count = 0;
	for (uint32_t exit = counted->first_exit; exit < counted->first_exit + counted->exit_count;
	     exit++)
		if (is_whole(counts, counted, exit) &&
		    !histograms_gather(&counts->counts->ranges.cycles,
				       counts->sound.items[exit].number, &row->scratch))
			return false;
	return spread_of(&row->scratch, &row->cycles);
}

bool block_row_fill(struct block_row *row, const struct block_counts *counts,
		    const struct counted_blocks *counted)
{
	row->counted = counted;
	row->last = &counted->graph->blocks.items[counted->blocks.last];
	row->span = counted_blocks_span(counted);
	row->start = symbolize_in(counted->graph->dso, row->span.address);
	row->instructions = counted_blocks_instructions(counted);
	row->executions = counted_blocks_executions(counts, counted);
	row->has_executions = row->executions;
	row->taken = taken_tally(counts, counted);
	return find_successors(row, counts) && find_cycles(row, counts);
}

void block_row_free(struct block_row *row)
{
	array_free(&row->successors);
	array_free(&row->edges);
	array_free(&row->scratch);
}

void block_report_free(struct block_report *report)
{
	array_free(&report->ranges);
	rankings_free(&report->rankings);
}
