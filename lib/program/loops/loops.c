/* SPDX-License-Identifier: MIT */
#include "program/loops/loops.h"

#include <math.h>

#include "program/loops/control_flow.h"

/* What decides a loop's latch, and whether its header is a test. */
struct loop_shape {
	uint64_t latch_weight;
	double bytes_run;
	bool header_is_latch, lacks_code;
};

/* The loops of one event in one object. */
struct area {
	struct loops *loops;
	arrival_list arrivals;
	struct control_flow flow;
	struct nesting nesting;
	struct loop *first;
	ARRAY(struct loop_shape) shapes;
};

static uint32_t parent_of(const struct area *area, uint32_t loop)
{
	return area->nesting.loops.items[loop].parent;
}

/* `from` is KEY_NONE for a call. */
static void count_entry(const struct area *area, uint32_t from, uint32_t to, struct flow_count seen)
{
	for (uint32_t number = area->nesting.innermost.items[to];
	     number != KEY_NONE &&
	     (from == KEY_NONE || !nesting_holds(&area->nesting, number, from));
	     number = parent_of(area, number)) {
		flow_count_add(&area->first[number].entries, seen);
		area->first[number].is_irreducible |=
			seen.count && area->nesting.loops.items[number].header != to;
	}
}

static void count_back_edge(const struct area *area, uint32_t from, const struct flow_edge *edge)
{
	uint32_t number = area->nesting.innermost.items[edge->to],
		 executed = area->flow.executed.items[from];
	struct loop_shape *shape;

	if (number == KEY_NONE || area->nesting.loops.items[number].header != edge->to ||
	    !nesting_holds(&area->nesting, number, from))
		return;
	shape = &area->shapes.items[number];
	flow_count_add(&area->first[number].back_edges, edge->seen);
	shape->header_is_latch |= from == edge->to;
	if (edge->seen.weight > shape->latch_weight && executed != KEY_NONE) {
		shape->latch_weight = edge->seen.weight;
		area->first[number].latch = executed;
	}
}

static void count_exit(const struct area *area, uint32_t from, const struct flow_edge *edge)
{
	const struct branch_table *branches = &area->loops->roles->blocks->counts->branches;

	for (uint32_t number = area->nesting.innermost.items[from];
	     number != KEY_NONE && !nesting_holds(&area->nesting, number, edge->to);
	     number = parent_of(area, number)) {
		struct loop *loop = &area->first[number];

		if (area->nesting.loops.items[number].header == from)
			flow_count_add(&loop->header_exits, edge->seen);
		if (edge->branch == KEY_NONE)
			continue;
		loop->exit_mispredicts =
			saturating_add(loop->exit_mispredicts,
				       branch_table_tally(branches, edge->branch).mispredicts);
		loop->exit_predictions =
			saturating_add(loop->exit_predictions,
				       branch_table_tally(branches, edge->branch).predictions);
	}
}

static void count_block(const struct area *area, uint32_t node)
{
	const struct block_counts *blocks = area->loops->roles->blocks;
	const struct counted_blocks *counted =
		&blocks->blocks.items[area->flow.executed.items[node]];
	const struct block *block = block_of(counted);
	const struct tally ending = counted_blocks_taken(blocks, counted);

	area->loops->ranges = saturating_add(area->loops->ranges, ending.count);
	if (area->flow.is_opaque.items[node])
		area->loops->opaque_ranges =
			saturating_add(area->loops->opaque_ranges, ending.count);
	for (uint32_t number = area->nesting.innermost.items[node]; number != KEY_NONE;
	     number = parent_of(area, number)) {
		struct loop *loop = &area->first[number];

		loop->instructions += block->instructions;
		loop->bytes += block->span.size;
		loop->instructions_run =
			saturating_add(loop->instructions_run, instructions_run(counted));
		loop->ranges = saturating_add(loop->ranges, ending.count);
		loop->timed = saturating_add(loop->timed, ending.timed);
		loop->cycles = saturating_add(loop->cycles, ending.cycles);
		loop->latch =
			loop->latch == KEY_NONE ? area->flow.executed.items[node] : loop->latch;
		area->shapes.items[number].bytes_run +=
			(double)counted->weight * (double)block->span.size;
		area->shapes.items[number].lacks_code |= !block->instructions;
	}
}

static void count_node(const struct area *area, uint32_t node, uint32_t offset)
{
	const struct control_flow *flow = &area->flow;
	uint32_t executed = flow->executed.items[node],
		 number = area->nesting.innermost.items[node];

	for (uint32_t i = flow->first_edges.items[node]; i < flow->first_edges.items[node + 1];
	     i++) {
		const struct flow_edge *edge = &flow->edges.items[i];

		if (!edge->seen.count)
			continue;
		count_entry(area, node, edge->to, edge->seen);
		count_back_edge(area, node, edge);
		count_exit(area, node, edge);
	}
	if (executed == KEY_NONE)
		return;
	area->loops->innermost.items[executed] = number == KEY_NONE ? KEY_NONE : number + offset;
	area->loops->cuts_cycles.items[executed] = area->nesting.cuts_cycles.items[node];
	count_entry(area, KEY_NONE, node, area->arrivals.items[executed].calls);
	count_block(area, node);
}

/*
 * Unoptimised code tests at the top, and so runs its header once more than its body. A header that
 * may leave is taken for such a test if it is the lesser part of a trip.
 */
static void settle(const struct area *area, struct loop *loop, const struct loop_shape *shape)
{
	const struct counted_blocks *header =
		loop->header == KEY_NONE ? NULL
					 : &area->loops->roles->blocks->blocks.items[loop->header];
	double size = header ? (double)block_of(header)->span.size : 0;

	if (!header || shape->header_is_latch ||
	    size * (double)loop->back_edges.weight >
		    shape->bytes_run - size * (double)header->weight)
		loop->header_exits = (struct flow_count){ 0 };
	if (shape->lacks_code)
		loop->instructions = 0;
}

static bool add_area(struct area *area, uint32_t first, uint32_t end)
{
	struct loops *loops = area->loops;
	uint32_t offset = (uint32_t)loops->all.count;

	if (!control_flow_make(&area->flow, loops->roles, &area->arrivals, first, end) ||
	    !nesting_find(&area->nesting, &area->flow, &area->arrivals) ||
	    !array_resize(&loops->all, offset + area->nesting.loops.count) ||
	    !array_reset(&area->shapes, area->nesting.loops.count))
		return false;
	area->first = &loops->all.items[offset];
	for (size_t i = 0; i < area->nesting.loops.count; i++) {
		struct nested_loop nested = area->nesting.loops.items[i];

		area->first[i] = (struct loop){
			.event_kind = loops->roles->blocks->blocks.items[first].event_kind,
			.graph = area->flow.graph,
			.start = area->flow.graph->blocks.items[nested.header].span.address,
			.header = area->flow.executed.items[nested.header],
			.latch = KEY_NONE,
			.is_irreducible = nested.is_tangled,
			.is_tangled = nested.is_tangled,
			.parent = nested.parent == KEY_NONE ? KEY_NONE : nested.parent + offset,
			.end = nested.end + offset,
			.depth =
				nested.parent == KEY_NONE ? 1 : area->first[nested.parent].depth + 1
		};
	}
	for (uint32_t node = 0; node < area->flow.executed.count; node++)
		count_node(area, node, offset);
	for (size_t i = 0; i < area->shapes.count; i++)
		settle(area, &area->first[i], &area->shapes.items[i]);
	return true;
}

bool loops_find(struct loops *loops, const struct branch_roles *roles)
{
	const struct block_counts *blocks = roles->blocks;
	const struct counted_blocks *all = blocks->blocks.items;
	struct area area = { .loops = loops };
	bool ok = arrivals_find(roles, &area.arrivals) &&
		  array_resize(&loops->innermost, blocks->blocks.count) &&
		  array_resize(&loops->cuts_cycles, blocks->blocks.count) &&
		  array_reset(&loops->instructions_run, blocks->counts->identities->events.count);

	loops->roles = roles;
	for (uint32_t first = 0, end; ok && first < blocks->blocks.count; first = end) {
		uint64_t *total = &loops->instructions_run.items[all[first].event_kind];

		for (end = first;
		     end < blocks->blocks.count && all[end].graph == all[first].graph &&
		     all[end].event_kind == all[first].event_kind;
		     end++)
			*total = saturating_add(*total, instructions_run(&all[end]));
		ok = add_area(&area, first, end);
	}
	array_free(&area.arrivals);
	array_free(&area.shapes);
	control_flow_free(&area.flow);
	nesting_free(&area.nesting);
	return ok;
}

static struct flow_count trips_of(const struct loop *loop)
{
	struct flow_count trips = loop->back_edges;

	flow_count_add(&trips, (struct flow_count){ .count = loop->entries.count -
							     min_u64(loop->entries.count,
								     loop->header_exits.count),
						    .weight = loop->entries.weight -
							      min_u64(loop->entries.weight,
								      loop->header_exits.weight) });
	return trips;
}

double loop_mean_trips(const struct loop *loop)
{
	return loop->entries.weight && !loop->is_tangled
		       ? (double)trips_of(loop).weight / (double)loop->entries.weight
		       : NAN;
}

/* Ranges that were not timed are taken to be like those that were. */
double loop_cycles_of_trip(const struct loop *loop)
{
	return loop->timed && !loop->is_tangled
		       ? (double)loop->cycles / (double)loop->timed * (double)loop->ranges /
				 (double)trips_of(loop).count
		       : NAN;
}

struct symbolized loop_source(const struct loops *loops, const struct loop *loop)
{
	return symbolize_in(
		loop->graph->dso,
		block_last_address(block_of(&loops->roles->blocks->blocks.items[loop->latch])));
}

void loops_free(struct loops *loops)
{
	array_free(&loops->all);
	array_free(&loops->innermost);
	array_free(&loops->cuts_cycles);
	array_free(&loops->instructions_run);
}
