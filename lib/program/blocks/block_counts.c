/* SPDX-License-Identifier: MIT */
#include "program/blocks/block_counts.h"
#include "base/workers.h"

enum {
	RANGES_WORTH_A_THREAD = 1 << 13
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
		graph->least_length =
			isa_least_length(graph->dso ? dso_machine(graph->dso) : 0, architecture);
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

	for (size_t i = 0; ok && i < branch_table_count(branches); i++) {
		struct branch branch = branch_table_branch(branches, i);
		const struct branch_tally tally = branch_table_sums(branches, i);

		if (blocks->counts->kinds.items[branch.event_kind].ranges.count)
			ok = add_ends(blocks, branch, &tally);
	}
	for (size_t i = 0; ok && i < blocks->graphs.count; i++)
		ok = !blocks->graphs.items[i].dso ||
		     flow_graph_build(&blocks->graphs.items[i], blocks->counts->threads);
	return ok;
}

static struct range range_of(const struct block_counts *blocks, uint64_t number)
{
	return range_table_range(&blocks->counts->ranges, number);
}

static struct branch branch_of(const struct block_counts *blocks, uint64_t range)
{
	return branch_table_branch(&blocks->counts->branches, range_of(blocks, range).branch);
}

/* Lists the ranges to count, with each range's length as its sort key. */
static bool list_ranges(struct block_counts *blocks, sort_list *list)
{
	const struct block_focus *focus = &blocks->focus;

	for (size_t i = 0; i < range_table_count(&blocks->counts->ranges); i++) {
		struct branch branch = branch_of(blocks, i);
		struct location start = branch.from;
		uint64_t length;

		start.offset = range_of(blocks, i).start;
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

/* Sorts the ranges by area, then by end, then by length. */
static bool order_ranges(const struct block_counts *blocks, sort_list *order)
{
	if (!sort_items(order->items, order->count))
		return false;
	array_each (item, order)
		item->key += range_of(blocks, item->value).start;
	if (!sort_items(order->items, order->count))
		return false;
	array_each (item, order) {
		struct branch branch = branch_of(blocks, item->value);

		item->key = pack_pair(branch.event_kind, location_space(branch.from));
	}
	return sort_items(order->items, order->count);
}

/* Fills `sound` with all the ranges to count, and each area with its slice of them. */
static bool gather_ranges(struct block_counts *blocks)
{
	sort_list order = { 0 };
	bool ok = list_ranges(blocks, &order) && order_ranges(blocks, &order) &&
		  array_resize(&blocks->sound, order.count);

	for (size_t i = 0; ok && i < order.count; i++) {
		blocks->sound.items[i].number = (uint32_t)order.items[i].value;
		if (!i || order.items[i].key != order.items[i - 1].key)
			ok = key_table_add_words(&blocks->area_keys, &order.items[i].key, 1) !=
				     KEY_NONE &&
			     array_append(&blocks->areas,
					  ((struct block_area){ .ranges.first = i }));
		if (ok)
			blocks->areas.items[blocks->areas.count - 1].ranges.end = i + 1;
	}
	array_free(&order);
	return ok;
}

static enum range_fault follow(const struct flow_graph *graph, const struct range *range,
			       struct branch branch, size_t *hint, struct block_range *found)
{
	struct claimed_range claim = { .resumes = range->resumes };

	if (!dso_address(graph->dso, range->start, &claim.start) ||
	    !dso_address(graph->dso, branch.from.offset, &claim.end) ||
	    claim.end - claim.start != branch.from.offset - range->start)
		return RANGE_OUTSIDE_SEGMENTS;
	claim.target_is_inside = location_space(branch.to) == location_space(branch.from) &&
				 dso_address(graph->dso, branch.to.offset, &claim.target);
	return flow_graph_follow(graph, &claim, hint, found);
}

struct checking {
	const struct block_counts *blocks;
	const struct flow_graph *graph;
	struct sound_range *ranges;
	ARRAY(uint8_t) faults; /* parallel to those */
	unsigned parts;
};

/* Finds the blocks of some ranges, or why they cannot have run. */
static bool check_ranges(void *context, size_t part)
{
	const struct checking *checking = context;
	struct index_range slice = slice_of(checking->faults.count, part, checking->parts);

	for (size_t i = slice.first, hint = 0; i < slice.end; i++) {
		struct sound_range *sound = &checking->ranges[i];
		const struct range range = range_of(checking->blocks, sound->number);

		checking->faults.items[i] = (uint8_t)follow(
			checking->graph, &range, branch_of(checking->blocks, sound->number), &hint,
			&sound->blocks);
	}
	return true;
}

/* A range that cannot have run is counted as faulty. */
static bool is_sound(struct block_counts *blocks, const struct counted_blocks *area,
		     const struct sound_range *sound, enum range_fault fault)
{
	struct kind_results *results = &blocks->kinds.items[area->event_kind];
	struct range range;

	if (!fault && area->graph->blocks.items[sound->blocks.last].instructions)
		return true;
	range = range_of(blocks, sound->number);

	if (fault) {
		results->ranges.faults[RANGE_SOUND] -=
			min_u64(range.tally.count, results->ranges.faults[RANGE_SOUND]);
		results->ranges.faults[fault] =
			saturating_add(results->ranges.faults[fault], range.tally.count);
	} else {
		results->observed = saturating_add(results->observed, range.tally.count);
	}
	return !fault;
}

/* `rows` gives each block of the graph its place among the executed ones. */
static void add_range(struct block_counts *blocks, const u32_array *rows, uint32_t sound)
{
	const struct tally tally = sound_range_of(blocks, sound).tally;
	const struct block_range range = blocks->sound.items[sound].blocks;
	struct counted_blocks *last = &blocks->blocks.items[rows->items[range.last]];

	for (struct counted_blocks *row = last - (range.last - range.first); row <= last; row++) {
		row->count = saturating_add(row->count, tally.count);
		row->weight = saturating_add(row->weight, tally.weight);
	}
	if (!last->exit_count++)
		last->first_exit = sound;
}

/* Lists the blocks that `rows` marks, each as a copy of `area`, and numbers them there. */
static bool list_blocks(struct block_counts *blocks, struct counted_blocks area, u32_array *rows)
{
	size_t count = blocks->blocks.count;

	array_each (row, rows)
		count += *row;
	if (!array_reserve(&blocks->blocks, count) || !array_reserve(&blocks->starts, count))
		return false;
	for (uint32_t block = 0; block < rows->count; block++) {
		if (!rows->items[block])
			continue;
		rows->items[block] = (uint32_t)blocks->blocks.count;
		area.blocks = (struct block_range){ .first = block, .last = block };
		blocks->blocks.items[blocks->blocks.count++] = area;
		blocks->starts.items[blocks->starts.count++] = block_of(&area)->span.address;
	}
	return true;
}

/* Moves the area's sound ranges down to `*kept`, and counts their blocks. */
static bool count_area(struct block_counts *blocks, struct block_area *area, uint64_t key,
		       size_t *kept)
{
	const struct counted_blocks model = { .event_kind = (uint32_t)(key >> 32),
					      .graph = &blocks->graphs.items[(uint32_t)key] };
	const struct index_range all = area->ranges;
	u32_array rows = { 0 }; /* by block of the graph */
	struct checking checking = { .blocks = blocks,
				     .graph = model.graph,
				     .ranges = &blocks->sound.items[all.first],
				     .parts = threads_for(blocks->counts->threads,
							  (all.end - all.first) /
								  RANGES_WORTH_A_THREAD) };
	bool ok = array_reset(&rows, model.graph->blocks.count) &&
		  array_resize(&checking.faults, all.end - all.first) &&
		  run_in_parallel(checking.parts, checking.parts, check_ranges, &checking);

	area->ranges.first = *kept;
	for (size_t i = all.first; ok && i < all.end; i++) {
		const struct sound_range sound = blocks->sound.items[i];

		if (!is_sound(blocks, &model, &sound, checking.faults.items[i - all.first]))
			continue;
		blocks->sound.items[(*kept)++] = sound;
		for (uint32_t block = sound.blocks.first; block <= sound.blocks.last; block++)
			rows.items[block] = true;
	}
	area->ranges.end = *kept;
	area->blocks.first = blocks->blocks.count;
	ok = ok && list_blocks(blocks, model, &rows);
	area->blocks.end = blocks->blocks.count;
	for (size_t sound = area->ranges.first; ok && sound < area->ranges.end; sound++)
		add_range(blocks, &rows, (uint32_t)sound);
	array_free(&rows);
	array_free(&checking.faults);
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
	within = blocks->areas.items[area].blocks;
	low = within.first;
	/* A binary search with no branch to mispredict: the mask is all ones, or 0. */
	for (size_t count = within.end - low; count; count /= 2) {
		size_t mask = 0 - (size_t)(blocks->starts.items[low + count / 2] <= address);

		low += (count - count / 2) & mask;
	}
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

/* Lists at each block the branches that start at its end, and have predictions. */
static bool link_branches(struct block_counts *blocks)
{
	const struct branch_table *branches = &blocks->counts->branches;

	for (uint32_t i = 0; i < branch_table_count(branches); i++) {
		struct branch branch = branch_table_branch(branches, i);
		const struct dso *dso = blocks->graphs.items[location_space(branch.from)].dso;
		uint32_t number = KEY_NONE;
		uint64_t source;

		if (branch_table_tally(branches, i).predictions && dso &&
		    dso_address(dso, branch.from.offset, &source))
			number = block_counts_find(blocks, branch.event_kind,
						   location_space(branch.from), source);
		if (number == KEY_NONE ||
		    block_last_address(block_of(&blocks->blocks.items[number])) != source)
			continue;
		if (!array_extend(&blocks->earlier_branches, branch_table_count(branches)))
			return false;
		blocks->earlier_branches.items[i] = blocks->blocks.items[number].last_branch;
		blocks->blocks.items[number].last_branch = i + 1;
	}
	return true;
}

struct tally block_counts_source_tally(const struct block_counts *blocks,
				       const struct counted_blocks *counted)
{
	struct tally sum = { 0 };

	for (uint32_t branch = counted->last_branch; branch;
	     branch = blocks->earlier_branches.items[branch - 1]) {
		const struct tally tally =
			branch_table_tally(&blocks->counts->branches, branch - 1);

		tally_add(&sum, &tally);
	}
	return sum;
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
		ranges += (double)counted_blocks_taken(blocks, row).weight;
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
	bool ok = array_reset(&blocks->kinds, counts->kinds.count) && gather_ranges(blocks) &&
		  build_graphs(blocks);
	const uint64_t *keys = key_table_keys(&blocks->area_keys);
	size_t kept = 0;

	for (size_t kind = 0; kind < blocks->kinds.count; kind++)
		blocks->kinds.items[kind].ranges = counts->kinds.items[kind].ranges;
	for (size_t area = 0; ok && area < blocks->areas.count; area++)
		ok = count_area(blocks, &blocks->areas.items[area], keys[area], &kept);
	blocks->sound.count = kept;
	ok = ok && (blocks->focus.holds_location || link_branches(blocks));
	for (uint32_t kind = 0; ok && kind < blocks->kinds.count; kind++)
		blocks->kinds.items[kind].executions_per_weight =
			executions_per_weight(blocks, kind);
	return ok;
}

bool block_counts_list_ranges(const struct block_counts *blocks, counted_blocks_list *ranges)
{
	array_each (last, &blocks->blocks) {
		for (uint32_t exit = last->first_exit; exit < last->first_exit + last->exit_count;
		     exit++) {
			const struct sound_range *sound = &blocks->sound.items[exit];
			const struct tally tally = sound_range_of(blocks, exit).tally;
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
			row->count = saturating_add(row->count, tally.count);
			row->weight = saturating_add(row->weight, tally.weight);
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
	array_free(&blocks->earlier_branches);
	key_table_free(&blocks->area_keys);
	array_free(&blocks->areas);
	array_free(&blocks->starts);
}

static int compare_edges(const void *a, const void *b)
{
	return compare_u64(((const struct block_edge *)a)->branch,
			   ((const struct block_edge *)b)->branch);
}

bool counted_blocks_edges(const struct block_counts *blocks, const struct counted_blocks *counted,
			  block_edge_list *edges)
{
	size_t kept = 0;

	if (!array_resize(edges, counted->exit_count))
		return false;
	for (uint32_t exit = 0; exit < counted->exit_count; exit++) {
		const struct range range = sound_range_of(blocks, counted->first_exit + exit);

		edges->items[exit] =
			(struct block_edge){ .branch = range.branch, .tally = range.tally };
	}
	array_sort(edges, compare_edges);
	array_each (edge, edges) {
		if (kept && edges->items[kept - 1].branch == edge->branch)
			tally_add(&edges->items[kept - 1].tally, &edge->tally);
		else
			edges->items[kept++] = *edge;
	}
	edges->count = kept;
	return true;
}

struct tally counted_blocks_taken(const struct block_counts *blocks,
				  const struct counted_blocks *counted)
{
	struct tally sum = { 0 };

	for (uint32_t exit = 0; exit < counted->exit_count; exit++) {
		const struct tally tally = sound_range_of(blocks, counted->first_exit + exit).tally;

		tally_add(&sum, &tally);
	}
	return sum;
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

uint64_t counted_blocks_executions(const struct block_counts *blocks,
				   const struct counted_blocks *counted)
{
	double scale = blocks->kinds.items[counted->event_kind].executions_per_weight;
	double executions = (double)counted->weight * scale + 0.5;

	return executions < (double)INT64_MAX ? (uint64_t)executions : 0;
}

bool counted_blocks_are_shown(const struct block_counts *blocks,
			      const struct counted_blocks *counted)
{
	struct symbolized start;

	if (!blocks->symbolizer->selection)
		return true;
	start = counted_blocks_start(counted);
	return symbolizer_shows(blocks->symbolizer, &start, counted_blocks_span(counted).size);
}
