/* SPDX-License-Identifier: MIT */
/* Shares out a change among the nodes of the tree, so that their `local` parts add up to it. */
#include <math.h>

#include "compare/own_tree.h"
#include "compare/steps.h"

/* The work that may have moved between a node and the nodes that it calls. */
struct exchange {
	double offered; /* by those whose change is the opposite of its own */
	double part;    /* of that, which its own change makes up for */
};

static void add_count(struct own_tree *tree, enum side side, const struct work_count *count,
		      double scale)
{
	const struct comparison *comparison = tree->comparison;
	const struct work_frame *frames = comparison->work[side].frames.items,
				*frame = &frames[count->frame];
	struct own_node *node = &tree->nodes.items[frame->node];
	double amount = count->metric == comparison->blamed_metric ? scale * count->amount : 0;

	/* Its work follows the environment and the order of symbols, and not the caller. */
	if (frame->subject != KEY_NONE &&
	    subject_is_in_loader(&comparison->index.subjects.items[frame->subject])) {
		tree->nodes.items[ROOT_NODE].weight.own[side] += amount;
		return;
	}
	node->weight.own[side] += amount;
	node->weight.calls[side] += frame->opens_node ? scale * count->calls : 0;
	node->weight.library[side] += frame->called != KEY_NONE ? amount : 0;
	node->weight.library_calls[side] +=
		frame->called == count->frame ? scale * count->calls : 0;
	if (side == BASE && frame->own != KEY_NONE &&
	    tree->functions.items[frames[frame->own].subject].present != node->subject)
		node->weight.vanished += amount;
}

void own_tree_weigh(struct own_tree *tree, const struct work_scope *scope)
{
	struct own_node *nodes = tree->nodes.items;

	array_each (node, &tree->nodes)
		node->weight = (struct node_weight){ 0 };
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		array_each (count, &tree->comparison->work[side].counts)
			if (scope->weights.items[count->region] > 0)
				add_count(tree, side, count, scope->weights.items[count->region]);
		for (size_t i = tree->nodes.count; i-- > 0;) {
			nodes[i].weight.totals[side] += nodes[i].weight.own[side];
			if (i != ROOT_NODE)
				nodes[nodes[i].parent].weight.totals[side] +=
					nodes[i].weight.totals[side];
		}
	}
}

/* It never exceeds the change itself: fewer calls that each do more are no rise. */
static double excess_of(const struct node_weight *weight)
{
	double change = weight->totals[NEW] - weight->totals[BASE], excess = change;

	if (weight->totals[BASE] == 0 || weight->totals[NEW] == 0)
		return 0;
	if (weight->calls[BASE] > 0 && weight->calls[NEW] > 0)
		excess = weight->totals[NEW] -
			 weight->totals[BASE] * weight->calls[NEW] / weight->calls[BASE];
	return fmax(fmin(change, 0), fmin(excess, fmax(change, 0)));
}

static bool may_exchange(const struct own_node *caller, const struct own_node *callee)
{
	return caller->has_changed && callee->has_changed &&
	       caller->weight.local * callee->weight.local < 0;
}

/* Work that went from a changed caller to a changed callee, or back, is no change. */
static bool cancel_moved_work(struct own_tree *tree)
{
	struct own_node *nodes = tree->nodes.items;
	ARRAY(struct exchange) exchanges = { 0 };

	if (!array_reset(&exchanges, tree->nodes.count))
		return false;
	for (size_t i = ROOT_NODE + 1; i < tree->nodes.count; i++)
		if (may_exchange(&nodes[nodes[i].parent], &nodes[i]))
			exchanges.items[nodes[i].parent].offered += nodes[i].weight.local;
	/* From the leaves up, so that each node has settled with its callees before its caller. */
	for (size_t i = tree->nodes.count; i-- > ROOT_NODE + 1;) {
		struct own_node *caller = &nodes[nodes[i].parent];
		struct exchange *exchange = &exchanges.items[nodes[i].parent];
		double moved;

		if (!may_exchange(caller, &nodes[i]) || exchange->offered == 0)
			continue;
		if (exchange->part == 0)
			exchange->part = fmin(fabs(caller->weight.local / exchange->offered), 1);
		moved = exchange->part * nodes[i].weight.local;
		nodes[i].weight.moved = moved;
		nodes[i].weight.local -= moved;
		caller->weight.local += moved;
	}
	array_free(&exchanges);
	return true;
}

bool own_tree_apportion(struct own_tree *tree)
{
	array_each (node, &tree->nodes) {
		struct node_weight *weight = &node->weight;

		weight->excess = node->parent == KEY_NONE
					 ? weight->totals[NEW] - weight->totals[BASE]
					 : excess_of(weight);
		weight->local = weight->excess;
		if (node->parent != KEY_NONE)
			tree->nodes.items[node->parent].weight.local -= weight->excess;
	}
	return cancel_moved_work(tree);
}
