/* SPDX-License-Identifier: MIT */
#include "analysis/blocks.h"

/* Cycles belong to a whole range, so those of a longer one say nothing of its last block. */
static bool is_whole(const struct block_counts *counts, const struct stretch *stretch,
		     uint32_t exit)
{
	return counts->sound.items[exit].blocks.first == stretch->blocks.first;
}

static struct tally taken_tally(const struct block_counts *counts, const struct stretch *stretch)
{
	struct tally sum = { 0 };

	for (uint32_t exit = stretch->first_exit; exit < stretch->first_exit + stretch->exit_count;
	     exit++) {
		struct tally tally = sound_range_of(counts, exit)->tally;

		if (!is_whole(counts, stretch, exit))
			tally.cycles = tally.timed = 0;
		tally_add(&sum, &tally);
	}
	if (stretch->source.predictions) {
		sum.mispredicts = stretch->source.mispredicts;
		sum.predictions = stretch->source.predictions;
	}
	return sum;
}

static uint64_t score(const struct stretch *stretch, const struct tally *tally,
		      enum block_order order)
{
	switch (order) {
	case BLOCK_ORDER_COUNT:
		return tally->count;
	case BLOCK_ORDER_INSTRUCTIONS:
		return saturating_multiply(tally->weight, stretch_instructions(stretch));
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

static void describe(const void *context, uint32_t row, struct contender *contender)
{
	const struct block_report *report = context;
	const struct stretch *stretch = &report->rows->items[row];
	const struct pebt_object *object = stretch->graph->module->object;
	struct span span = stretch_span(stretch);

	if (report->counts->symbolizer->selection) {
		struct site site = site_in(stretch->graph->module, span.address);

		contender->is_hidden =
			!symbolizer_shows(report->counts->symbolizer, &site, span.size);
	}
	contender->event_kind = stretch->event_kind;
	if (report->order >= BLOCK_ORDER_MISPREDICTS)
		contender->tally = taken_tally(report->counts, stretch);
	contender->tally.count = stretch->count;
	contender->tally.weight = stretch->weight;
	contender->score = score(stretch, &contender->tally, report->order);
	contender->places[0].path = object ? object->path : "";
	contender->places[0].number = span.address;
	contender->places[1].number = span.size;
}

bool block_report_make(struct block_report *report)
{
	report->rows = report->grouping == BY_RANGE ? &report->ranges : &report->counts->blocks;
	return (report->grouping == BY_BLOCK ||
		block_counts_list_ranges(report->counts, &report->ranges)) &&
	       rank(&(struct contest){ report->rows->count, report->top, describe, report },
		    &report->counts->counts->identities, &report->rankings);
}

static int compare_successors(const void *a_item, const void *b_item)
{
	const struct successor *a = a_item, *b = b_item;
	int order = compare_u64(b->weight, a->weight);

	if (!order)
		order = strcmp(a->site.object ? a->site.object : "",
			       b->site.object ? b->site.object : "");
	if (!order)
		order = compare_u64(a->site.address, b->site.address);
	return order ? order : a->is_taken - b->is_taken;
}

static bool find_taken_successors(struct block_row *row, const struct block_counts *counts)
{
	const struct stretch *stretch = row->stretch;
	sort_list *exits = &row->scratch;

	if (!array_resize(exits, stretch->exit_count))
		return false;
	for (uint32_t i = 0; i < stretch->exit_count; i++)
		exits->items[i] =
			(struct sort_item){ sound_range_of(counts, stretch->first_exit + i)->branch,
					    stretch->first_exit + i };
	if (!sort_items(exits->items, exits->count))
		return false;
	for (size_t i = 0; i < exits->count; i++) {
		const struct tally *tally = &sound_range_of(counts, exits->items[i].value)->tally;
		struct location target =
			branch_table_branch(&counts->counts->branches, exits->items[i].key).to;
		struct successor *successor;

		if ((!i || exits->items[i].key != exits->items[i - 1].key) &&
		    !array_append(&row->successors,
				  ((struct successor){ symbolizer_site(counts->symbolizer, target),
						       true })))
			return false;
		successor = &row->successors.items[row->successors.count - 1];
		successor->count = saturating_add(successor->count, tally->count);
		successor->weight = saturating_add(successor->weight, tally->weight);
	}
	return true;
}

static bool find_successors(struct block_row *row, const struct block_counts *counts)
{
	struct successor next = { .count = row->stretch->count - row->taken.count,
				  .weight = row->stretch->weight - row->taken.weight };

	row->successors.count = 0;
	if (next.count)
		next.site = site_in(row->start.module, span_end(row->span));
	if (!find_taken_successors(row, counts) ||
	    (next.count && !array_append(&row->successors, next)))
		return false;
	array_sort(&row->successors, compare_successors);
	return true;
}

static bool find_cycles(struct block_row *row, const struct block_counts *counts)
{
	const struct stretch *stretch = row->stretch;

	row->scratch.count = 0;
	for (uint32_t exit = stretch->first_exit; exit < stretch->first_exit + stretch->exit_count;
	     exit++)
		if (is_whole(counts, stretch, exit) &&
		    !histograms_gather(&counts->counts->ranges.cycles,
				       counts->sound.items[exit].number, &row->scratch))
			return false;
	return spread_of(&row->scratch, &row->cycles);
}

bool block_row_fill(struct block_row *row, const struct block_counts *counts,
		    const struct stretch *stretch)
{
	double scale = counts->kinds.items[stretch->event_kind].executions_per_weight;
	double executions = (double)stretch->weight * scale + 0.5;

	row->stretch = stretch;
	row->last = &stretch->graph->blocks.items[stretch->blocks.last];
	row->span = stretch_span(stretch);
	row->start = site_in(stretch->graph->module, row->span.address);
	row->instructions = stretch_instructions(stretch);
	row->has_executions = scale > 0 && executions < (double)INT64_MAX;
	row->executions = row->has_executions ? (uint64_t)executions : 0;
	row->taken = taken_tally(counts, stretch);
	return find_successors(row, counts) && find_cycles(row, counts);
}

bool instruction_walk_next(struct instruction_walk *walk)
{
	struct module *module = walk->block->start.module;
	uint64_t address = walk->site.module ? walk->site.address + walk->decoded.length
					     : walk->block->span.address;
	struct pebt_bytes code;

	if (!walk->block->instructions || walk->is_last)
		return false;
	walk->is_first = !walk->site.module;
	walk->site = site_in(module, address);
	code = site_code(&walk->site);
	walk->text = x86_format(module_machine(module), code, address);
	walk->is_last = address == block_last_address(walk->block->last);
	return x86_decode(module_machine(module), code, address, &walk->decoded);
}

void block_row_free(struct block_row *row)
{
	array_free(&row->successors);
	array_free(&row->scratch);
}

void block_report_free(struct block_report *report)
{
	array_free(&report->ranges);
	rankings_free(&report->rankings);
}
