/* SPDX-License-Identifier: MIT */
#include "analysis/blocks/block_counts.h"

/* The ranges of one event in one object. */
struct area {
	uint32_t event_kind;
	const struct flow_graph *graph;
	size_t first_sound;
	ARRAY(struct usage) usage; /* by block */
};

static struct flow_graph *graph_of(struct block_counts *blocks, struct location location,
				   uint32_t event_kind)
{
	struct flow_graph *graph = &blocks->graphs.items[location_space(location)];

	if (!graph->dso) {
		const char *architecture =
			identities_cpu(blocks->counts->identities, event_kind)->architecture;

		graph->dso = symbolizer_dso(blocks->symbolizer, location);
		graph->space = location_space(location);
		graph->least_length = architecture && strcmp(architecture, "aarch64") == 0 ? 4 : 1;
	}
	return graph;
}

/*
 * Whether a branch's end is within `reach` of the focus. Only such a branch can affect the blocks
 * of a range that holds a focused location.
 */
static bool is_near_focus(const struct block_counts *blocks, uint32_t event_kind,
			  struct location end)
{
	uint64_t before = min_u64(end.offset, blocks->reach);

	end.offset -= before;
	return !blocks->focus.holds_location ||
	       blocks->focus.holds_location(blocks->focus.context, event_kind, end,
					    before + blocks->reach + 1);
}

static bool add_ends(struct block_counts *blocks, struct branch branch,
		     const struct branch_tally *tally)
{
	struct sort_item source = { .value = tally_type(&tally->tally) }, target = { 0 };
	struct flow_graph *graph;

	if (is_near_focus(blocks, branch.event_kind, branch.from)) {
		graph = graph_of(blocks, branch.from, branch.event_kind);
		if (dso_address(graph->dso, branch.from.offset, &source.key) &&
		    !array_append(&graph->ends.sources, source))
			return false;
	}
	if (!is_near_focus(blocks, branch.event_kind, branch.to))
		return true;
	graph = graph_of(blocks, branch.to, branch.event_kind);
	/* An interrupt may return to any instruction, so its target does not start a block. */
	return tally->resumes || !dso_address(graph->dso, branch.to.offset, &target.key) ||
	       array_append(&graph->ends.targets, target);
}

static bool build_graphs(struct block_counts *blocks)
{
	const struct branch_table *branches = &blocks->counts->branches;
	bool ok =
		array_reset(&blocks->graphs, 2 * (blocks->symbolizer->catalog->objects.count + 1));

	branch_table_offer(branches, blocks->symbolizer);
	for (size_t i = 0; ok && i < branches->tallies.count; i++) {
		struct branch branch = branch_table_branch(branches, i);

		if (blocks->counts->kinds.items[branch.event_kind].ranges.count)
			ok = add_ends(blocks, branch, &branches->tallies.items[i]);
	}
	for (size_t i = 0; ok && i < blocks->graphs.count; i++)
		ok = !blocks->graphs.items[i].dso || flow_graph_build(&blocks->graphs.items[i]);
	return ok;
}

static struct branch branch_of(const struct block_counts *blocks, uint64_t range)
{
	return branch_table_branch(&blocks->counts->branches,
				   blocks->counts->ranges.ranges.items[range].branch);
}

/* Lists the ranges to count, with each range's length as its sort key. */
static bool list_ranges(struct block_counts *blocks, sort_list *list)
{
	const struct block_focus *focus = &blocks->focus;

	for (size_t i = 0; i < blocks->counts->ranges.ranges.count; i++) {
		struct branch branch = branch_of(blocks, i);
		struct location start = branch.from;
		uint64_t length;

		start.offset = blocks->counts->ranges.ranges.items[i].start;
		length = branch.from.offset - start.offset;
		if (focus->holds_location &&
		    !focus->holds_location(focus->context, branch.event_kind, start, length + 1))
			continue;
		blocks->reach = max_u64(blocks->reach, length);
		if (!array_append(list, ((struct sort_item){ .key = length, .value = i })))
			return false;
	}
	return true;
}

/*
 * Sorts the ranges by area, then by end, then by length. Afterwards each key is the
 * range's area.
 */
static bool order_ranges(const struct block_counts *blocks, sort_list *order)
{
	const struct range *ranges = blocks->counts->ranges.ranges.items;

	if (!sort_items(order->items, order->count))
		return false;
	for (size_t i = 0; i < order->count; i++)
		order->items[i].key += ranges[order->items[i].value].start;
	if (!sort_items(order->items, order->count))
		return false;
	for (size_t i = 0; i < order->count; i++) {
		struct branch branch = branch_of(blocks, order->items[i].value);

		order->items[i].key = pack_pair(branch.event_kind, location_space(branch.from));
	}
	return sort_items(order->items, order->count);
}

static enum range_fault follow(const struct flow_graph *graph, const struct range *range,
			       struct branch branch, struct block_range *found)
{
	struct claimed_range claim = { .resumes = range->resumes };

	if (!dso_address(graph->dso, range->start, &claim.start) ||
	    !dso_address(graph->dso, branch.from.offset, &claim.end) ||
	    claim.end - claim.start != branch.from.offset - range->start)
		return RANGE_OUTSIDE_SEGMENTS;
	claim.target_is_inside = location_space(branch.to) == location_space(branch.from) &&
				 dso_address(graph->dso, branch.to.offset, &claim.target);
	return flow_graph_follow(graph, &claim, found);
}

static bool add_range(struct block_counts *blocks, struct area *area, uint32_t number)
{
	const struct range *range = &blocks->counts->ranges.ranges.items[number];
	struct kind_results *results = &blocks->kinds.items[area->event_kind];
	struct sound_range sound = { .number = number };
	enum range_fault fault =
		follow(area->graph, range, branch_of(blocks, number), &sound.blocks);

	if (fault) {
		results->ranges.faults[RANGE_SOUND] -=
			min_u64(range->tally.count, results->ranges.faults[RANGE_SOUND]);
		results->ranges.faults[fault] =
			saturating_add(results->ranges.faults[fault], range->tally.count);
		return true;
	}
	if (!area->graph->blocks.items[sound.blocks.last].instructions)
		results->observed = saturating_add(results->observed, range->tally.count);
	for (struct usage *usage = &area->usage.items[sound.blocks.first];
	     usage <= &area->usage.items[sound.blocks.last]; usage++) {
		usage->count = saturating_add(usage->count, range->tally.count);
		usage->weight = saturating_add(usage->weight, range->tally.weight);
	}
	return array_append(&blocks->sound, sound);
}

static bool list_blocks(struct block_counts *blocks, const struct area *area)
{
	size_t first = blocks->blocks.count;
	u32_array rows = { 0 };
	size_t used = 0;
	bool ok;

	array_each (usage, &area->usage)
		used += usage->count > 0;
	ok = array_reset(&rows, area->usage.count) && array_reserve(&blocks->blocks, first + used);

	for (uint32_t block = 0; ok && block < area->usage.count; block++) {
		struct usage usage = area->usage.items[block];

		rows.items[block] = (uint32_t)(blocks->blocks.count - first);
		if (usage.count)
			ok = array_append(&blocks->blocks,
					  ((struct counted_blocks){
						  .graph = area->graph,
						  .event_kind = area->event_kind,
						  .blocks = { .first = block, .last = block },
						  .first_exit = 0,
						  .exit_count = 0,
						  .count = usage.count,
						  .weight = usage.weight }));
	}
	for (size_t sound = blocks->sound.count; ok && sound-- > area->first_sound;) {
		struct counted_blocks *row =
			&blocks->blocks
				 .items[first + rows.items[blocks->sound.items[sound].blocks.last]];

		row->first_exit = (uint32_t)sound;
		row->exit_count++;
	}
	array_free(&rows);
	return ok;
}

/* Makes the blocks that were listed last easy to find. */
static bool index_area(struct block_counts *blocks, uint64_t key)
{
	const struct index_range added = { .first = blocks->starts.count,
					   .end = blocks->blocks.count };

	if (key_table_add_words(&blocks->area_keys, &key, 1) == KEY_NONE ||
	    !array_append(&blocks->areas, added) || !array_resize(&blocks->starts, added.end))
		return false;
	for (size_t i = added.first; i < added.end; i++)
		blocks->starts.items[i] = block_of(&blocks->blocks.items[i])->span.address;
	return true;
}

static bool count_area(struct block_counts *blocks, const struct sort_item *ranges, size_t count)
{
	struct area area = { .event_kind = (uint32_t)(ranges->key >> 32),
			     .graph = &blocks->graphs.items[(uint32_t)ranges->key],
			     .first_sound = blocks->sound.count };
	bool ok = array_reset(&area.usage, area.graph->blocks.count) &&
		  array_reserve(&blocks->sound, blocks->sound.count + count);

	for (size_t i = 0; ok && i < count; i++)
		ok = add_range(blocks, &area, (uint32_t)ranges[i].value);
	ok = ok && list_blocks(blocks, &area) && index_area(blocks, ranges->key);
	array_free(&area.usage);
	return ok;
}

uint32_t block_counts_find(const struct block_counts *blocks, uint32_t event_kind, uint32_t space,
			   uint64_t address)
{
	const uint64_t key[] = { pack_pair(event_kind, space) };
	uint32_t area = key_table_find(&blocks->area_keys, &key);
	struct index_range within;
	size_t low;

	if (area == KEY_NONE)
		return KEY_NONE;
	within = blocks->areas.items[area];
	low = within.first;
	for (size_t count = within.end - low; count; count /= 2)
		low += (count - count / 2) &
		       (0 - (size_t)(blocks->starts.items[low + count / 2] <= address));
	return low > within.first &&
			       span_holds(block_of(&blocks->blocks.items[low - 1])->span, address)
		       ? (uint32_t)low - 1
		       : KEY_NONE;
}

bool block_counts_are_adjacent(const struct block_counts *blocks, uint32_t block)
{
	const struct counted_blocks *counted = &blocks->blocks.items[block];

	return block + 1 < blocks->blocks.count && counted[1].graph == counted->graph &&
	       counted[1].event_kind == counted->event_kind &&
	       block_of(counted + 1)->span.address == span_end(block_of(counted)->span);
}

/*
 * Takes each block's mispredicts from the branch table, so that every command shows the same rate
 * for a branch.
 */
static void add_predictions(struct block_counts *blocks)
{
	const struct branch_table *branches = &blocks->counts->branches;

	for (size_t i = 0;
	     blocks->blocks.count && !blocks->focus.holds_location && i < branches->tallies.count;
	     i++) {
		const struct tally *tally = &branches->tallies.items[i].tally;
		struct branch branch = branch_table_branch(branches, i);
		const struct dso *dso = blocks->graphs.items[location_space(branch.from)].dso;
		uint32_t number = KEY_NONE;
		struct counted_blocks *block;
		uint64_t source;

		if (tally->predictions && dso && dso_address(dso, branch.from.offset, &source))
			number = block_counts_find(blocks, branch.event_kind,
						   location_space(branch.from), source);
		if (number == KEY_NONE ||
		    block_last_address(block_of(&blocks->blocks.items[number])) != source)
			continue;
		block = &blocks->blocks.items[number];
		block->source.mispredicts =
			saturating_add(block->source.mispredicts, tally->mispredicts);
		block->source.predictions =
			saturating_add(block->source.predictions, tally->predictions);
	}
}

/* The mean number of instructions or branches in a range, or 0 if most lack their code. */
static double units_per_range(const struct block_counts *blocks, uint32_t event_kind,
			      enum event_unit unit)
{
	double units = 0, ranges = 0;

	for (size_t i = 0; i < blocks->blocks.count; i++) {
		const struct counted_blocks *row = &blocks->blocks.items[i];
		const struct block *block = &row->graph->blocks.items[row->blocks.first];

		if (row->event_kind != event_kind || !block->instructions)
			continue;
		units += (double)row->weight *
			 (unit == UNIT_INSTRUCTIONS ? block->instructions : block->may_branch);
		for (uint32_t exit = row->first_exit; exit < row->first_exit + row->exit_count;
		     exit++)
			ranges += (double)sound_range_of(blocks, exit)->tally.weight;
	}
	return 2 * ranges > (double)blocks->kinds.items[event_kind].ranges.weight ? units / ranges
										  : 0;
}

/*
 * The factor that turns a weight into an estimate of how often code ran; 0 if the event allows
 * none. The periods add up to all that the event counted, and the ranges are a fair sample of that.
 */
static double executions_per_weight(const struct block_counts *blocks, uint32_t event_kind)
{
	const struct identities *identities = blocks->counts->identities;
	const struct kind_totals *totals = &blocks->counts->kinds.items[event_kind];
	const struct pebt_event *event = identities_event(identities, event_kind);
	enum event_unit unit = event_unit_of(event, identities_cpu(identities, event_kind));
	double units_seen = (double)totals->ranges.weight;

	if (event_has_every_branch(event))
		return 1;
	if (unit == UNIT_OTHER || !event_has_stacks_wherever_it_counts(event))
		return 0;
	if (unit != UNIT_TAKEN_BRANCHES)
		units_seen *= units_per_range(blocks, event_kind, unit);
	return units_seen > 0 ? (double)totals->period_sum / units_seen : 0;
}

bool block_counts_make(struct block_counts *blocks)
{
	const struct branch_counts *counts = blocks->counts;
	sort_list order = { 0 };
	bool ok = array_reset(&blocks->kinds, counts->kinds.count) && list_ranges(blocks, &order) &&
		  build_graphs(blocks) && order_ranges(blocks, &order);

	for (size_t kind = 0; kind < blocks->kinds.count; kind++)
		blocks->kinds.items[kind].ranges = counts->kinds.items[kind].ranges;
	for (size_t first = 0, end; ok && first < order.count; first = end) {
		for (end = first + 1;
		     end < order.count && order.items[end].key == order.items[first].key;)
			end++;
		ok = count_area(blocks, &order.items[first], end - first);
	}
	if (ok)
		add_predictions(blocks);
	for (uint32_t kind = 0; ok && kind < blocks->kinds.count; kind++)
		blocks->kinds.items[kind].executions_per_weight =
			executions_per_weight(blocks, kind);
	array_free(&order);
	return ok;
}

bool block_counts_list_ranges(const struct block_counts *blocks, counted_blocks_list *ranges)
{
	array_each (last, &blocks->blocks) {
		for (uint32_t exit = last->first_exit; exit < last->first_exit + last->exit_count;
		     exit++) {
			const struct sound_range *sound = &blocks->sound.items[exit];
			const struct tally *tally = &sound_range_of(blocks, exit)->tally;
			struct counted_blocks *row;

			if ((exit == last->first_exit ||
			     sound[-1].blocks.first != sound->blocks.first) &&
			    !array_append(ranges,
					  ((struct counted_blocks){ .graph = last->graph,
								    .event_kind = last->event_kind,
								    .blocks = sound->blocks,
								    .first_exit = exit })))
				return false;
			row = &ranges->items[ranges->count - 1];
			row->exit_count++;
			row->count = saturating_add(row->count, tally->count);
			row->weight = saturating_add(row->weight, tally->weight);
		}
	}
	return true;
}

void block_counts_free(struct block_counts *blocks)
{
	for (size_t i = 0; i < blocks->graphs.count; i++)
		flow_graph_free(&blocks->graphs.items[i]);
	array_free(&blocks->graphs);
	array_free(&blocks->sound);
	array_free(&blocks->blocks);
	array_free(&blocks->kinds);
	key_table_free(&blocks->area_keys);
	array_free(&blocks->areas);
	array_free(&blocks->starts);
}

uint64_t counted_blocks_instructions(const struct counted_blocks *counted)
{
	uint64_t sum = 0;

	for (uint32_t block = counted->blocks.first; block <= counted->blocks.last; block++) {
		if (!counted->graph->blocks.items[block].instructions)
			return 0;
		sum += counted->graph->blocks.items[block].instructions;
	}
	return sum;
}

struct span counted_blocks_span(const struct counted_blocks *counted)
{
	const struct block *blocks = counted->graph->blocks.items;
	uint64_t start = blocks[counted->blocks.first].span.address;

	return (struct span){ .address = start,
			      .size = span_end(blocks[counted->blocks.last].span) - start };
}
