/* SPDX-License-Identifier: MIT */
#include "program/loops/control_flow.h"

#include <string.h>

struct building {
	struct control_flow *flow;
	const struct branch_roles *roles;
	const arrival_list *arrivals;
	block_edge_list taken;
	ARRAY(bool) is_start;       /* by node, and one more */
	struct key_table dead_ends; /* the addresses of functions that never return */
};

bool arrivals_find(const struct branch_roles *roles, arrival_list *arrivals)
{
	if (!array_reset(arrivals, roles->blocks->blocks.count))
		return false;
	for (size_t sound = 0; sound < roles->blocks->sound.count; sound++) {
		const struct range range = sound_range_of(roles->blocks, sound);
		struct branch_role role = roles->of.items[range.branch];

		if (role.to != KEY_NONE && role.kind != ROLE_JUMP)
			flow_count_add(role.kind == ROLE_RETURN ? &arrivals->items[role.to].returns
								: &arrivals->items[role.to].calls,
				       flow_count_of(&range.tally));
	}
	return true;
}

/* A call that is the last instruction of a function shows that its target never returns. */
static bool find_functions(struct building *building)
{
	const struct flow_graph *graph = building->flow->graph;
	const struct symbol *function = NULL;

	for (uint32_t node = 0; node < graph->blocks.count; node++) {
		const struct block *block = &graph->blocks.items[node];

		if (!function || !span_holds(function->span, block->span.address)) {
			function = block->is_padding
					   ? NULL
					   : dso_function(graph->dso, block->span.address);
			building->is_start.items[node] =
				function || !node ||
				span_end(block[-1].span) != block->span.address;
			if (building->is_start.items[node] &&
			    !(function && strstr(function->name, ".cold")) &&
			    !array_append(&building->flow->starts, node))
				return false;
		}
		building->flow->is_opaque.items[node] = !function && !block->instructions;
		if (function && block->type == BRANCH_CALL && block->is_direct &&
		    span_end(block->span) == span_end(function->span) &&
		    key_table_add_words(&building->dead_ends, &block->target, 1) == KEY_NONE)
			return false;
	}
	building->is_start.items[graph->blocks.count] = true;
	return true;
}

static bool starts_function(const struct flow_graph *graph, uint32_t node)
{
	uint64_t address = graph->blocks.items[node].span.address;
	const struct symbol *function = dso_function(graph->dso, address);

	return function && function->span.address == address;
}

/* With neither code nor types, recursion looks like loops. It shows as a branch to the start. */
static void hide_recursive_functions(const struct building *building, uint32_t first, uint32_t end)
{
	const struct block_counts *blocks = building->roles->blocks;
	bool *is_opaque = building->flow->is_opaque.items;

	for (const struct counted_blocks *counted = &blocks->blocks.items[first];
	     counted < &blocks->blocks.items[end]; counted++) {
		if (block_of(counted)->instructions || block_of(counted)->type != BRANCH_UNKNOWN)
			continue;
		for (uint32_t exit = 0; exit < counted->exit_count; exit++) {
			struct branch_role role =
				building->roles->of.items
					[sound_range_of(blocks, counted->first_exit + exit).branch];
			uint32_t node;

			if (role.kind != ROLE_JUMP || role.to == KEY_NONE)
				continue;
			node = blocks->blocks.items[role.to].blocks.first;
			if (is_opaque[node] || !starts_function(counted->graph, node))
				continue;
			do
				is_opaque[node++] = true;
			while (!building->is_start.items[node]);
		}
	}
}

/* Most targets are near, so the search widens from the branch's own block. */
static uint32_t node_at(const struct flow_graph *graph, size_t near, uint64_t address)
{
	const struct block *block = flow_graph_find(graph, address, &near);

	return block ? (uint32_t)(block - graph->blocks.items) : KEY_NONE;
}

static bool add_edge(struct control_flow *flow, uint32_t to, uint32_t branch,
		     struct flow_count seen)
{
	return to == KEY_NONE ||
	       array_append(&flow->edges,
			    ((struct flow_edge){ .to = to, .branch = branch, .seen = seen }));
}

static uint32_t target_node(const struct building *building, uint32_t node, uint32_t branch)
{
	const struct block_counts *blocks = building->roles->blocks;
	uint32_t executed = building->roles->of.items[branch].to;
	struct location target;

	if (executed != KEY_NONE)
		return blocks->blocks.items[executed].blocks.first;
	target = branch_table_branch(&blocks->counts->branches, branch).to;
	return node_at(building->flow->graph, node, symbolize(blocks->symbolizer, target).address);
}

/* Leaves in `left` how often the block ended in no taken branch. */
static bool add_seen_jumps(struct building *building, uint32_t node, struct flow_count *left)
{
	struct control_flow *flow = building->flow;
	const struct block_counts *blocks = building->roles->blocks;
	const struct counted_blocks *counted = &blocks->blocks.items[flow->executed.items[node]];

	*left = (struct flow_count){ .count = counted->count, .weight = counted->weight };
	if (!counted_blocks_edges(blocks, counted, &building->taken))
		return false;
	array_each (edge, &building->taken) {
		left->count -= min_u64(left->count, edge->tally.count);
		left->weight -= min_u64(left->weight, edge->tally.weight);
		if (building->roles->of.items[edge->branch].kind == ROLE_JUMP &&
		    !add_edge(flow, target_node(building, node, edge->branch), edge->branch,
			      flow_count_of(&edge->tally)))
			return false;
	}
	return true;
}

/* One to the start of a function is a tail call. */
static bool add_unseen_jump(const struct building *building, uint32_t node)
{
	struct control_flow *flow = building->flow;
	const struct block *block = &flow->graph->blocks.items[node];
	uint32_t to;

	if (!block->is_direct || block->type > BRANCH_JUMP ||
	    flow->edges.count > flow->first_edges.items[node])
		return true;
	to = node_at(flow->graph, node, block->target);
	return to == KEY_NONE || building->is_start.items[to] ||
	       add_edge(flow, to, KEY_NONE, (struct flow_count){ 0 });
}

static bool add_edges(struct building *building, uint32_t node)
{
	struct control_flow *flow = building->flow;
	const struct block *block = &flow->graph->blocks.items[node];
	struct flow_count onward = { 0 };
	bool goes_on = block->may_fall_through;

	if (flow->is_opaque.items[node])
		return true;
	if ((flow->executed.items[node] != KEY_NONE && !add_seen_jumps(building, node, &onward)) ||
	    !add_unseen_jump(building, node))
		return false;
	if (building->is_start.items[node + 1] || span_end(block->span) != block[1].span.address)
		return true;
	if (flow->executed.items[node + 1] != KEY_NONE)
		flow_count_add(&onward,
			       building->arrivals->items[flow->executed.items[node + 1]].returns);
	if (branch_type_is_call(block->type))
		goes_on = !block->is_direct ||
			  key_table_find_words(&building->dead_ends, &block->target, 1) == KEY_NONE;
	return !(goes_on || onward.count) || add_edge(flow, node + 1, KEY_NONE, onward);
}

bool control_flow_make(struct control_flow *flow, const struct branch_roles *roles,
		       const arrival_list *arrivals, uint32_t first, uint32_t end)
{
	const struct counted_blocks *blocks = roles->blocks->blocks.items;
	struct building building = { .flow = flow, .roles = roles, .arrivals = arrivals };
	size_t nodes = blocks[first].graph->blocks.count;
	bool ok;

	flow->graph = blocks[first].graph;
	flow->edges.count = flow->starts.count = 0;
	ok = array_resize(&flow->executed, nodes) && array_resize(&flow->first_edges, nodes + 1) &&
	     array_resize(&flow->is_opaque, nodes) && array_reset(&building.is_start, nodes + 1) &&
	     find_functions(&building);
	if (ok)
		hide_recursive_functions(&building, first, end);
	for (size_t node = 0; ok && node < nodes; node++)
		flow->executed.items[node] = KEY_NONE;
	for (uint32_t block = first; ok && block < end; block++)
		flow->executed.items[blocks[block].blocks.first] = block;
	for (uint32_t node = 0; ok && node <= nodes; node++) {
		flow->first_edges.items[node] = (uint32_t)flow->edges.count;
		ok = node == nodes || add_edges(&building, node);
	}
	array_free(&building.taken);
	array_free(&building.is_start);
	key_table_free(&building.dead_ends);
	return ok;
}

void control_flow_free(struct control_flow *flow)
{
	array_free(&flow->edges);
	array_free(&flow->first_edges);
	array_free(&flow->executed);
	array_free(&flow->starts);
	array_free(&flow->is_opaque);
}
